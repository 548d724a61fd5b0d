/* Which declarations trim-headers keeps. */
#include "harness/build/trim/trim.h"
#include "tests/support/support.h"

TestSuite(trim, .init = enter_folder, .fini = leave_folder);

static char *trimmed(const char *headers, const char *program) {
    write_file("file.ii", g_strconcat(headers, "\n" TRIM_BOUNDARY "\n", program, NULL));
    Ran ran = run_prepared(ARGS(SHIM_FOLDER "/" TRIM_PROGRAM, "file.ii", "/dev/null"), NULL);
    cr_assert_eq(ran.code, 0, "%s", ran.err);
    return read_file("file.ii");
}

#define TYPES "struct A; template <class T> struct B; typedef B<char> Alias; namespace n {}\n"

Test(trim, a_declaration_stays_exactly_when_its_name_is_used) {
    static const char *const cases[][2] = {
        {"f", "extern \"C\" __attribute__((const)) A *f(int x) noexcept(true) __asm__(\"g\");"},
        {"f", "template <class T, bool = (1 > 2)> inline auto f(T x) -> B<T> { return {x}; }"},
        {"f", "inline constexpr int (f)(int x) { return '}'; }"},
        {"f", "inline void f() { asm(R\"x(\")} )\" })x\"); }"},
        {"f", "using n::f;"},
        {"f", "template <> inline void n::f<A>() {}"},
        {"g", "int f(), g();"},
        {"F", "typedef A (*F)(int);"},
        {"F", "using F = B<int, 1 << 2>;"},
        {"Tag", "typedef struct Tag *Handle;"},
        {"S", "typedef struct __attribute__((aligned(8))) { int x; } R, *S;"},
        {"S", "template <class T> class S final : public A, B<T> { S() {} };"},
        {"second", "enum E : int { first = 1, second };"},
        {"v", "extern const A v[3];"},
        {"B", "template <> struct B<A> {};"},
        {"B", "extern template class B<A>;"},
        {"B", "template <class T> B<T>::B() : x{1}, y(2) {}"},
        {"B", "template <class T> A B<T>::operator()(A) const {}"},
        {"B", "template <class T> bool operator<(const B<T> &, T);"},
        {"B", "Alias &operator<<(Alias &, char);"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        char *headers = g_strconcat(TYPES, cases[i][1], " extern int after;", NULL);
        char *with = trimmed(headers, cases[i][0]), *without = trimmed(headers, "x T after");
        cr_expect(strstr(with, cases[i][1]) && !strstr(with, "after"), "%s", with);
        cr_expect_str_eq(g_strchug(strchr(without, '\n')), "extern int after;\n\nx T after", "%s",
                         cases[i][1]);
    }
}

Test(trim, what_acts_unnamed_or_is_not_understood_stays) {
    static const char *const cases[] = {
        "static A starts_up;",
        "int defined_here() { return 1; }",
        "using namespace n;",
        "namespace m = n;",
        "template <class T> bool operator!=(T, T);",
        "template <int N> inline B<N < 2> f() {} int g();",
        "#pragma GCC visibility push(default)",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_contains(trimmed(g_strconcat(TYPES, cases[i], NULL), ""), cases[i]);
}

Test(trim, overloads_and_what_they_name_stay_at_their_lines_and_columns) {
    cr_assert_str_eq(trimmed("int a(); int f(int);\n"
                             "#pragma nv_exec_check_disable\n"
                             "inline int b() {\n"
                             "# 40 \"x.h\" 3\n"
                             "}\n"
                             "int c();\n"
                             "namespace n { inline int f() { return c(); } }",
                             "f"),
                     "         int f(int);\n\n\n# 40 \"x.h\" 3\n\nint c();\n"
                     "namespace n { inline int f() { return c(); } }\n\nf");
}
