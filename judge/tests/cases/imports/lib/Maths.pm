package Maths;

sub sum { $_[0] + $_[1] }

1;
