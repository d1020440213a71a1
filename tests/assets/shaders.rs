//! GLSL from files, and a game's own includes.

use cna_llgl::content::*;
use cna_llgl::*;

use crate::common;
use crate::files::assert_refused;
use crate::writer::*;

fn shaded(device: &mut GraphicsDevice, effect: &ShaderEffect) -> Result<Color> {
    let white = Texture2D::new(device, 1, 1, &[Color::WHITE])?;
    let mut batch = SpriteBatch::begin(device, SpriteOptions::new().with_effect(effect))?;
    batch.draw(&white, glam::Vec2::ZERO)?;
    batch.end()?;
    Ok(device.back_buffer_data()?[0])
}

const TINT: &str = "// tint\r\n#include \"lib/color.glsl\"\r\n#include \"lib/color.glsl\"\r\n\
    #if 0\r\n#include \"missing.glsl\"\r\n#endif\r\n/*\r\n#include \"comment.glsl\" */\r\n\
    uniform float blue;\r\nout vec4 color;\r\nvoid main() { color = vec4(base(), blue, 1); }";

fn tint(test: &str) -> Content {
    content(test, &[
        ("Shaders/tint.frag", TINT.into()),
        ("Shaders/lib/color.glsl", "#pragma once\n#include \"red.glsl\"\n#include <common.glsl>\nvec2 base() { return vec2(red, green); }".into()),
        ("Shaders/lib/red.glsl", "\u{FEFF}#ifndef RED\n#define RED\n#include \"color.glsl\"\nconst float red = 1.0;\n#endif".into()),
        ("common.glsl", "#include \"cna/fog.glsl\"\nconst float green = 0.0;".into()),
    ])
}

#[test]
fn a_shader_includes_files_and_reloads_in_place_when_one_changes() -> Result<()> {
    let device = &mut *common::device(1, 1);
    let content = &mut tint("shader-reload");
    content.preload::<ShaderEffect>(device, "shaders/tint")?;
    content.wait(device);
    let effect: ShaderEffect = content.get("shaders/tint")?.unwrap();
    effect.set("blue", 1.0)?;
    assert_eq!(shaded(device, &effect)?, Color::MAGENTA);

    write(content.root(), "common.glsl", b"\n\nconst float green = nothing;");
    let [(_, outcome)] = content.reload_changed(device).try_into().unwrap();
    let error = outcome.clone().unwrap_err();
    assert_eq!((error.path(), error.line()), (Some(&*content.root().join("common.glsl")), Some(3)));
    assert_refused(outcome, ErrorKind::Shader, "common.glsl, line 3: ");
    assert_eq!(shaded(device, &effect)?, Color::MAGENTA);

    write(content.root(), "common.glsl", b"const float green = 1.0;");
    assert_eq!(content.reload_changed(device), [("shaders/tint".to_owned(), Ok(()))]);
    assert_eq!(shaded(device, &effect)?, Color::WHITE);

    // A vertex shader that appears is taken too. This one moves the sprite away.
    write(content.root(), "Shaders/tint.vert", b"void main() { gl_Position = vec4(9, 9, 0, 1); }");
    assert_eq!(content.reload_changed(device), [("shaders/tint".to_owned(), Ok(()))]);
    device.clear(Color::LIME)?;
    assert_eq!(shaded(device, &effect)?, Color::LIME);
    Ok(())
}

#[test]
fn a_bad_include_names_its_place() {
    let device = &mut *common::extended_device(1, 1);
    let doubling: Vec<(String, Vec<u8>)> = (0..30)
        .map(|i| (format!("d{i}.frag"), format!("#include \"d{}.frag\"\n", i + 1).repeat(2).into()))
        .collect();
    let mut files: Vec<(&str, Vec<u8>)> = vec![
        ("missing.frag", "#version 330\n\n#include \"a/b.glsl\"\nvoid main() {}".into()),
        ("escape.frag", "#include \"../b.glsl\"\nvoid main() {}".into()),
        ("both.frag", "void main() {}".into()),
        ("both.vert", "\nvoid main() { nothing; }".into()),
        ("wide.frag", [0xFF, 0xFE, b'v', 0].into()),
        (
            "work.comp",
            "layout(local_size_x = 1) in;\n#include \"broken.glsl\"\nvoid main() {}".into(),
        ),
        ("broken.glsl", "\n\nfloat f() { return nothing; }".into()),
    ];
    files.extend(doubling.iter().map(|(name, bytes)| (&**name, bytes.clone())));
    let content = &mut content("shader-errors", &files);
    for (name, kind, words) in [
        ("missing", ErrorKind::Shader, r#"missing.frag, line 3: there is no "a" in"#),
        ("escape", ErrorKind::Shader, r#"escape.frag, line 1: "../b.glsl" lies outside"#),
        ("both", ErrorKind::Shader, "both.vert, line 2: "),
        ("both.vert", ErrorKind::Content, "by its `.frag` file"),
        ("wide", ErrorKind::Content, "save the file as UTF-8"),
        ("d0", ErrorKind::OutOfRange, "limit of 4096 includes"),
    ] {
        assert_refused(content.load::<ShaderEffect>(device, name), kind, words);
    }
    assert_refused(
        content.load::<ComputeEffect>(device, "work"),
        ErrorKind::Shader,
        "broken.glsl, line 3: ",
    );
    let source: ShaderSource = content.load(device, "broken").unwrap();
    let outcome = scene::SurfaceShader::new(device, None, Some(source.text()));
    assert_refused(
        outcome.map_err(|error| source.locate(error)),
        ErrorKind::Shader,
        "broken.glsl, line 3: ",
    );
}

#[test]
fn guarded_files_that_all_include_each_other_are_filled_in_once() -> Result<()> {
    let device = &mut *common::device(1, 1);
    let part = |i: usize| {
        let includes: String = (0..i).map(|j| format!("#include \"p{j}.glsl\"\n")).collect();
        (
            format!("p{i}.glsl"),
            format!("#ifndef P{i}\n#define P{i}\n{includes}float f{i};\n#endif\n").into_bytes(),
        )
    };
    let parts: Vec<(String, Vec<u8>)> = (0..60).map(part).collect();
    let files: Vec<(&str, Vec<u8>)> =
        parts.iter().map(|(name, bytes)| (&**name, bytes.clone())).collect();
    let source: ShaderSource = content("shader-guards", &files).load(device, "p59")?;
    assert_eq!(source.text().matches("float").count(), 60);
    Ok(())
}
