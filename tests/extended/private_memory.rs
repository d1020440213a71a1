//! The limit on a compute shader's own arrays.

use cna_llgl::*;

use crate::bounds::run;
use crate::common::{self, assert_refused};

fn source(globals: &str, body: &str) -> String {
    format!(
        "layout(local_size_x = 64) in; uniform int far; layout(std430) buffer B {{ int d[]; }};
        {globals} void main() {{ {body} }}"
    )
}

/// Stores to a dynamically indexed element of `a` and loads one, so that the compiler cannot remove the array.
const USE: &str = "a[far] = 7; d[0] = a[d[1]];";

#[test]
fn arrays_up_to_the_limit_are_accepted() -> Result<()> {
    let device = &mut *common::extended_device(1, 1);
    let table = format!("const int T[] = {{ {} }};", vec!["1"; 17000].join(","));
    for (globals, locals) in [
        ("", "int a[16384];"),
        ("const int N = 3 + 5 * 3277 - 4;", "int a[N];"),
        ("const ivec2 SIZE = ivec2(128);", "int a[SIZE.x * SIZE.y];"),
        // A function that is never called, a buffer and a table of constants do not count.
        ("void spare() { int b[9000]; } buffer Large { int large[20000]; };", "int a[9000];"),
        (&table, "int a[9000];"),
    ] {
        ComputeEffect::new(device, &source(globals, &format!("{locals} {USE}")))?;
    }
    // llvmpipe takes seconds to generate code for the largest, so a small one is run.
    let small = source("", &format!("int a[max(1, 100)]; {}", USE.replace("far", "far / 20")));
    assert_eq!(run(device, &small, &[0, 50])?, [7, 50]);
    Ok(())
}

#[test]
fn more_is_refused_however_it_is_declared() {
    let device = &mut *common::extended_device(1, 1);
    let helper = format!("void f() {{ int a[5000]; {USE} }}");
    for (globals, body, word) in [
        ("", "int a[16385];", "65540 bytes"),
        ("", "vec4 a[1 << 26];", "1073741824 bytes"),
        ("const uint N = 300u; int a[N][N];", "", "360000 bytes"),
        ("struct S { mat4 m[100]; float f; }; struct T { S s[10]; };", "T t[10];", "640400 bytes"),
        ("int a[9000];", "int b[9000];", "72000 bytes"),
        ("int a[];", "a[5] = 1; a[20000] = 2;", "79980 bytes"),
        ("int[6000] f(int a[6000]) { return a; }", "int b[6000]; f(b);", "72000 bytes"),
        (&format!("void f(); void g() {{ f(); f(); }} {helper}"), "g(); g();", "80000 bytes"),
        ("", &format!("int a[int(exp2(30.0))]; {USE}"), "its share"),
        (
            "struct S { int a[gl_WorkGroupSize.x]; };",
            "S s[257]; d[0] = s[far].a[far];",
            "its share",
        ),
        ("int b[9000];", &format!("int a[max(9000, 1)]; {USE}"), "its share"),
    ] {
        let refused = ComputeEffect::new(device, &source(globals, body));
        assert_refused(refused, ErrorKind::OutOfRange, &[word, "65536"]);
    }
    // A compile error in a shader with such an array is still reported as a compile error.
    let mistaken = ComputeEffect::new(device, &source("", "int a[max(9, 1)]; a[0] = missing;"));
    assert_refused(mistaken, ErrorKind::Shader, &["line 2", "missing"]);
}
