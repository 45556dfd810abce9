/* Says 5, replies 1 to each `ask`, accepts `done` and rejects all else.
   The test's input names a way to misbehave. */
int main(int argc, char **argv) {
    char mode[32] = "", word[32], path[4096];
    if (argc < 4 || fscanf(fopen(argv[1], "r"), "%31s", mode) < 0) return 1;
    snprintf(path, sizeof path, "%sjudgemessage.txt", argv[3]);
#define IS(name) (strcmp(mode, name) == 0)
    if (IS("crash")) fputs("my last words\n", stderr), crash();
    if (IS("exit0")) return 0;
    if (IS("spin")) spin();
    if (IS("pause")) pause();
    if (IS("hog")) hold(300);
    if (IS("slow")) burn(700), usleep(1200000);
    say("5");
    if (IS("chatty"))
        for (int i = 0; i < 200000; i++) puts("1");
    fflush(stdout);
    const char *reason = "the output ended";
    while (scanf("%31s", word) == 1) {
        if (strcmp(word, "done") == 0) {
            if (IS("waits")) return scanf("%31s", word) == 1 ? 43 : 42;
            return 42;
        }
        if (strcmp(word, "ask") != 0) {
            reason = "an illegal query";
            break;
        }
        say("1");
    }
    fputs(reason, fopen(path, "w"));
    return 43;
}
