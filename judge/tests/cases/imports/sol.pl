use FindBin;
use lib "$FindBin::Bin/lib";
use Maths;

print Maths::sum(split " ", <STDIN>), "\n";
