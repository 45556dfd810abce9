int mean(int a, int b);
int largest(int a, int b);
