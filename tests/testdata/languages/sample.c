/* int commented(void) {} */
const char *text = "int quoted(void) {}";
#define TWICE(x) (2 * (x))

struct outer {
    struct inner { int a; } in;
    int (*callback)(int);
};
typedef unsigned long size;
int helper(void);

static char *
name_of(struct outer *o) {
    helper();
}
