//! A compute shader's array indices are bounds-checked, and the checks do not change a valid shader's meaning.

use cna_llgl::ErrorKind::*;
use cna_llgl::*;

use crate::common::{self, assert_refused};

const VERSIONS: [&str; 2] = ["450", "310 es"];

/// Runs one work group, and returns the contents of the block `B`. The uniform `far` is 1000.
pub fn run(device: &mut GraphicsDevice, source: &str, before: &[i32]) -> Result<Vec<i32>> {
    let effect = ComputeEffect::new(device, source).expect(source);
    let buffer = StorageBuffer::new(device, before)?;
    effect.set_buffer("B", &buffer)?;
    effect.set("far", 1000)?;
    device.dispatch(&effect, [1, 1, 1])?;
    buffer.data(device)
}

fn source(version: &str, globals: &str, body: &str) -> String {
    format!(
        "#version {version}\nlayout(local_size_x = 1) in; uniform int far;
        layout(std430) buffer B {{ int d[]; }};\n{globals}\nvoid main() {{ {body} }}"
    )
}

/// Each case starts from `d` = 1, 2, 3.
fn check(versions: &[&str], cases: &[(&str, &str, [i32; 3])]) -> Result<()> {
    let device = &mut *common::extended_device(1, 1);
    for version in versions {
        for (globals, body, expected) in cases {
            let source = source(version, globals, body);
            assert_eq!(run(device, &source, &[1, 2, 3])?, expected, "{source}");
        }
    }
    Ok(())
}

#[test]
fn the_spare_runs_of_a_group_change_nothing() -> Result<()> {
    let device = &mut *common::extended_device(1, 1);
    for (statement, expected) in [
        ("d[i] = int(i) + 5", [5, 6, 7]),
        ("d[i] *= 2", [2, 4, 6]),
        ("d[i]++", [2, 3, 4]),
        ("atomicAdd(d[i], 1)", [2, 3, 4]),
        ("atomicMax(d[i], int(i) * 9)", [1, 9, 18]),
        ("frexp(float(1u << i % 8u) * 16.0, d[i])", [5, 6, 7]),
        ("few[i] = int(i); barrier(); d[i] = few[2u - i]", [2, 1, 0]),
        // Every invocation must reach the barrier.
        ("d[i] = sum(int(i))", [3, 3, 3]),
    ] {
        let source = format!(
            "layout(local_size_x = 64) in; uniform int far; layout(std430) buffer B {{ int d[]; }};
            shared int few[3];
            int sum(int n) {{ few[n] = n; barrier(); return few[0] + few[1] + few[2]; }}
            void main() {{ uint i = gl_GlobalInvocationID.x; {statement}; }}"
        );
        assert_eq!(run(device, &source, &[1, 2, 3])?, expected, "{statement}");
    }
    Ok(())
}

#[test]
fn no_kind_of_write_past_an_end_changes_an_element() -> Result<()> {
    let fill = "void fill(out int x) { x = 9; } int take(inout int x) { x = 9; return 7; }";
    let both = "int f(int a, out int b) { b = 9; return a; } int f(uint a, int b) { return b; }";
    let pair = "struct P { int a[2]; }; P make(out int x) { x = 9; return P(int[2](7, 8)); }";
    check(
        &VERSIONS,
        &[
            ("", "d[3] = 9; d[far] = 9; d[-far] -= 9; --d[far]; ((d))[far]++;", [1, 2, 3]),
            ("", "d[0] = d[far] = 9; d[1] = d[far]++;", [9, 3, 3]),
            ("", "d[far] = d[0]++;", [2, 2, 3]),
            ("", "d[0] = atomicCompSwap(d[far], 3, d[1]++);", [0, 3, 3]),
            (
                fill,
                "fill(d[far]); d[0] = take(d[far]); far > 0 ? fill(d[1]) : fill(d[0]);",
                [7, 9, 3],
            ),
            (both, "d[0] = f(5, d[far]) + f(5u, d[far]) + f(0, d[1]);", [8, 9, 3]),
            (pair, "d[0] = make(d[far]).a[far]; d[1] = make(d[2]).a[0];", [8, 7, 9]),
            ("", "int a[2] = int[2](4, 5); a[far] = 9; d[0] = a[0]; d[1] = a[1];", [4, 5, 3]),
            (
                "",
                "ivec2 v = ivec2(4, 5); v[far] = 9; v.yx[far]++; d[0] = v.x; d[1] = v.y;",
                [4, 5, 3],
            ),
            (
                "",
                "mat2 m = mat2(4); m[far][1] = 9.0; m[1][far] = 9.0; d[0] = int(m[1].y);",
                [4, 2, 3],
            ),
            (
                "shared uint s[2];",
                "s[1] = 4u; d[0] = int(uaddCarry(~0u, 8u, s[far]) + s[1]);",
                [11, 2, 3],
            ),
        ],
    )
}

#[test]
fn a_read_past_any_end_gives_the_last_element() -> Result<()> {
    let overloads =
        "int[2] f(int n) { return int[2](4, 5); } int[3] f(bool b) { return int[](6, 7, 8); }
        ivec2 f(float x) { return ivec2(0, 9); }";
    check(
        &VERSIONS,
        &[
            ("", "d[0] = d[far]; d[1] = d[-far] + d[99];", [3, 6, 3]),
            (overloads, "d[0] = f(1)[far]; d[1] = f(true)[far]; d[2] = f(1.0)[far];", [5, 8, 9]),
            ("", "d[0] = int[](4, 5)[far]; d[1] = (ivec3(1, 2, 3) * 2)[far];", [5, 6, 3]),
            ("", "d[0] = int(transpose(mat2x3(1, 2, 3, 4, 5, 6))[far][far]);", [6, 2, 3]),
            (
                "const int T[] = int[](4, 5);",
                "d[0] = (far > 0 ? T : int[2](0, 0))[far];",
                [5, 2, 3],
            ),
            ("", "d[0] = int(gl_WorkGroupSize[far] + gl_NumWorkGroups[far]);", [2, 2, 3]),
        ],
    )
}

#[test]
fn arrays_of_textures_and_uniforms_are_not_left() -> Result<()> {
    let device = &mut *common::extended_device(1, 1);
    let globals = "uniform sampler2D maps[2]; uniform int list[2] = int[](4, 5);";
    let body = "d[0] = int(texelFetch(maps[far], ivec2(0), 0).b); d[1] = list[far];";
    let effect = ComputeEffect::new(device, &source("450", globals, body))?;
    let buffer = StorageBuffer::new(device, &[0; 2])?;
    effect.set_buffer("B", &buffer)?;
    effect.set("far", 1 << 28)?;
    for (name, color) in [("maps[0]", Color::RED), ("maps[1]", Color::BLUE)] {
        effect.set_texture(name, &common::solid(device, color), SamplerState::POINT_CLAMP)?;
    }
    device.dispatch(&effect, [1, 1, 1])?;
    assert_eq!(buffer.data(device)?, [1, 5]);
    Ok(())
}

#[test]
fn names_follow_their_scopes_and_constants_stay_constant() -> Result<()> {
    let table = "const int K = 1; const int T[3] = int[](1, 2, 3); const ivec2 V = ivec2(0, 2);";
    check(
        &VERSIONS,
        &[
            ("", "int n = d[2]; { int u[2], d[5]; d[4] = 7; n += d[4]; } d[0] = n;", [10, 2, 3]),
            ("", "int n; { int d = d[1]; n = d; } d[0] = n;", [2, 2, 3]),
            (
                "const int N = 4; int a[N];",
                "const int N = 1; a[far - 997] = 7; d[0] = a[3] + N;",
                [8, 2, 3],
            ),
            (
                "struct S { int n; }; S s[2];",
                "struct S { float x; }; s[0].n = 7; s[far - 999] = s[0]; d[0] = s[1].n + int(S(1.0).x);",
                [8, 2, 3],
            ),
            (
                table,
                "int a[T[min(K, 5)]][T[V[K]]]; d[0] = a.length(); d[1] = a[K].length();",
                [2, 3, 3],
            ),
            (
                table,
                "switch (d[1]) { case T[K]: d[far - 1000] = 7; break; default: d[0] = 8; }",
                [7, 2, 3],
            ),
            (
                table,
                "const int last = (V * 2)[K] + T[T.length() - 1]; int a[last]; d[0] = a.length();",
                [7, 2, 3],
            ),
            ("", "for (int i = 0, a[2] = int[](0, 0); a[i] < 2; a[i]++) d[i] *= 3;", [9, 2, 3]),
            ("", "int i = 0; while (bool more = d[i]-- < 3) i++; d[i] += 5;", [0, 1, 7]),
            ("", "do d[far - 999]++; while (d[far - 1000]++ < 3);", [4, 5, 3]),
            (
                "",
                "if (far < 0) d[0] = 7; else if (d[1]++ > 5) d[0] = 8; else if (far > 0) if (far < 0) ; else d[0] = 9;",
                [9, 3, 3],
            ),
            ("", "int i = 0; d[i++] += 5; d[i++] = - -d[0] - (1 - 2) * 3; d[2] = i;", [6, 9, 2]),
            (
                "int f(int, int[2]); int f(int a, int[2] b) { return b[a]; }",
                "d[0] = f(far, int[2](4, 5));",
                [5, 2, 3],
            ),
        ],
    )?;
    check(
        &["430", "450 core"],
        &[
            ("uniform int min = 4, max = 5;", "d[far - 1000] = min + max;", [9, 2, 3]),
            ("int a[]; const int K = 3;", "a[K] = 7; d[0] = a[K];", [7, 2, 3]),
            ("", "int a[][2] = { { 4, 5 }, { 6, 7, }, }; d[0] = a[far][far];", [7, 2, 3]),
            (
                "struct { int n; } s[2];",
                "s[0].n = 7; s[far - 999] = s[0]; d[0] = s[1].n;",
                [7, 2, 3],
            ),
            (
                "",
                "precise float x = 2.5; double y[2]; y[far - 999] = x; d[0] = int((dvec2(1, 2) * y[1])[far]);",
                [5, 2, 3],
            ),
        ],
    )
}

#[test]
fn a_block_may_be_spelt_in_any_way() -> Result<()> {
    let device = &mut *common::extended_device(1, 1);
    for (block, target) in [
        ("buffer B { int[] d; };", "d[i]"),
        ("buffer B { ivec2[] d; } b;", "b.d[i / 2][i % 2]"),
        ("writeonly restrict buffer B { int[2] d[]; };", "d[i / 2][i % 2]"),
        ("buffer B { coherent layout(row_major) int d[4]; } d;", "d.d[i]"),
        ("buffer B { ivec4 v; };", "v[i]"),
    ] {
        for version in VERSIONS {
            let source = format!(
                "#version {version}\nlayout(local_size_x = 8) in; uniform int far; layout(std430) buffer;
                {block} void main() {{ int i = int(gl_LocalInvocationIndex); {target} = i + 1; }}"
            );
            assert_eq!(run(device, &source, &[0; 4])?, [1, 2, 3, 4], "{source}");
        }
    }
    Ok(())
}

#[test]
fn an_images_format_is_that_of_its_own_layout() -> Result<()> {
    let device = &mut *common::extended_device(1, 1);
    let source = "layout(local_size_x = 1) in; const int r8 = 1;
        layout(binding = r8) writeonly uniform image2D rt0, rgba16f;
        layout(r32f) uniform image2D pair[2];
        void main() { imageStore(rt0, ivec2(0), vec4(1)); imageStore(rgba16f, ivec2(1, 0), vec4(1)); }";
    let (effect, texture) = (
        ComputeEffect::new(device, source)?,
        Texture2D::empty(device, 2, 1, TextureOptions::new())?,
    );
    effect.set_image("rt0", &texture)?;
    effect.set_image("rgba16f", &texture)?;
    assert_refused(effect.set_image("pair[1]", &texture), InvalidArgument, &["r32f"]);
    device.dispatch(&effect, [1, 1, 1])?;
    assert_eq!(texture.data::<Color>(device)?, [Color::WHITE; 2]);
    Ok(())
}

#[test]
fn long_shaders_are_taken_and_what_cannot_be_checked_is_refused_by_name() -> Result<()> {
    let device = &mut *common::extended_device(1, 1);
    let branches: String = (0..150).map(|n| format!("if (far == {n}) d[1] = {n}; else ")).collect();
    ComputeEffect::new(device, &source("450", "", &format!("{branches};")))?;
    let long = format!("d[0] = 0{};", " + 1".repeat(500));
    assert_eq!(run(device, &source("450", "", &long), &[0; 2])?, [500, 0]);

    let nested = |depth: usize| format!("d[0] = {}7{};", "abs(".repeat(depth), ")".repeat(depth));
    assert_eq!(run(device, &source("450", "", &nested(120)), &[0])?, [7]);
    for (globals, body, words) in [
        ("", &nested(130)[..], "limit of 128"),
        ("subroutine void Kind();", "", "subroutines"),
        ("int cna_Safe1;", "", "`cna_Safe1` is reserved"),
    ] {
        let outcome = ComputeEffect::new(device, &source("450", globals, body));
        assert_refused(outcome, Unsupported, &[words]);
    }
    Ok(())
}
