//! Effects through `Content`, alone and in a model.

use cna_llgl::content::{Content, XnaEffect, XnaModel, Xnb, XnbKind, XnbReaders};
use cna_llgl::glam::{Mat4, Vec2, Vec3, vec3};
use cna_llgl::*;

use crate::builder::*;
use crate::common::{self, assert_refused};
use crate::sprites::scaling;
use crate::writer::{Writer, content, generic, xnb};

pub fn wrapped(version: u8, effect: &[u8]) -> Writer {
    let mut file = xnb().object("Effect").bytes(effect);
    file.version = version;
    file
}

#[test]
fn every_container_is_told_by_its_content_and_each_load_has_its_own_values() -> Result<()> {
    let (device, bare) = (&mut *common::device(1, 1), scaling().bytes());
    let xna_4 = [&[0xCF, 0x0B, 0xF0, 0xBC, 12, 0, 0, 0, 9, 9, 9, 9], &bare[..]].concat();
    let files = [
        ("A.xnb", wrapped(3, &bare).plain()),
        ("B.xnb", wrapped(4, &bare).lzx()),
        ("C.xnb", wrapped(5, &xna_4).plain()),
        ("D.fxb", bare.clone()),
        ("E.mgfxo", xna_4),
        ("F.bin", wrapped(5, &bare).plain()),
        ("G.fxb", crate::mgfx::file(10, 0, crate::mgfx::PIXEL)),
        ("H.xnb", wrapped(5, &crate::mgfx::file(9, 0, crate::mgfx::PIXEL)).plain()),
    ];
    assert_eq!(Xnb::from_bytes(&files[0].1, &XnbReaders::new())?.kind(), XnbKind::Effect);
    let (content, white) =
        (&mut content("effect-containers", &files), device.white_texture().clone());
    for name in ["a", "B", "C", "D", "E", "F.bin"] {
        let effect: CompiledEffect = content.load(device, name)?;
        effect.set("Scale", Color::LIME)?;
        device.clear(Color::BLACK)?;
        common::draw_sprite(
            device,
            SpriteOptions::new().with_compiled_effect(&effect),
            &white,
            Vec2::ZERO,
        )?;
        assert_eq!(device.back_buffer_data()?, [Color::LIME], "{name}");
        let again: CompiledEffect = content.load(device, name)?;
        assert_eq!((again.parameter("Scale")?.floats(), again.program_count()), (vec![1.0; 4], 1));
    }
    for name in ["G", "H"] {
        assert_eq!(content.load::<CompiledEffect>(device, name)?.techniques().len(), 2);
    }
    let path = content.root().join("D.fxb");
    let data = std::thread::spawn(move || CompiledEffectData::from_file(path)).join().unwrap()?;
    assert_eq!(CompiledEffect::new(data).parameters().len(), 3);
    Ok(())
}

#[test]
fn what_is_no_effect_for_this_platform_is_refused_by_name() {
    let read = |bytes: &[u8]| CompiledEffect::from_bytes(bytes);
    let (kind, mut old_texture) = (ErrorKind::Unsupported, xnb().dot(Color::RED));
    assert_refused(read(&[0xFE, 0xFF, 9, 1, 0, 0, 0, 0]), kind, &["Xbox 360", "fxc /T fx_2_0"]);
    assert_refused(read(&wrapped(5, &[0xBC, 0xF0, 0x0B, 0xCF]).plain()), kind, &["Xbox 360"]);
    assert_refused(read(b"float4 main() : COLOR { return 1; }"), kind, &["HLSL source", "fxc"]);
    assert_refused(read(b"DXBC...."), kind, &["Direct3D 10"]);
    assert_refused(read(bytemuck::cast_slice(&shader("ps_2_0", ""))), kind, &["single shader"]);
    assert_refused(
        read(&old_texture.plain()),
        ErrorKind::Content,
        &["a texture", "a CompiledEffect"],
    );
    assert_refused(read(b""), ErrorKind::Content, &["empty"]);
    old_texture.version = 3;
    assert_refused(read(&old_texture.plain()), kind, &["version 3"]);
}

/// A quad that its bone moves over the left half of the target, with a material that uses `Toon`.
fn model(texture: &str) -> Vec<u8> {
    let mut file = xnb()
        .object("Model")
        .put(1)
        .string("Root")
        .put(Mat4::from_translation(Vec3::NEG_X))
        .put(0u8)
        .put(0);
    file.shared = 3;
    let file = file.put(1).string("Quad").put(1u8).put([0f32; 4]).null();
    let file = file.put(1).put([0, 4, 0, 2]).null().raw(&[1, 2, 3]).put(1u8).null();
    let corners = [[0f32, 1.0, 0.5], [1.0, 1.0, 0.5], [0.0, -1.0, 0.5], [1.0, -1.0, 0.5]];
    let file = file.object("VertexBuffer").put([12, 1]).put([0, 2, 0, 0]).counted(&corners);
    let file = file.object("IndexBuffer").put(1u8).bytes(&[0u16, 1, 2, 2, 1, 3]);
    let file = file.object("EffectMaterial").text(r"..\Effects\Toon");
    let file = file.object(&generic("Dictionary", &["System.String", "System.Object"])).put(3);
    let file = file
        .string("Scale")
        .object("Vector3")
        .put(vec3(1.0, 0.0, 1.0))
        .string("Unused")
        .object("Single")
        .put(2f32);
    file.string("Sky").object("ExternalReference").text(texture).plain()
}

fn toon(matrix: &'static str) -> Vec<u8> {
    let parameters = [
        Variable::floats(matrix, 4, 4),
        Variable::floats("Scale", 1, 4),
        Variable::texture("Sky", TEXTURE),
        Variable::sampler("S", &[(TEXTURE_STATE, 0, Value::Named("Sky"))]),
    ];
    let first = vertex(
        "vs_2_0; dcl_position v0; dcl_normal v1; m4x4 oPos, v0, c0; mov oT0, v1",
        &format!("{matrix}=c0:4"),
    );
    let second =
        pixel("ps_2_0; dcl t0; dcl_cube s0; texld r0, t0, s0; mul oC0, r0, c0", "Scale=c0 S=s0");
    Fx::new(&parameters).pass(&[first, second]).bytes()
}

fn folder(test: &str, matrix: &'static str) -> Content {
    let sky = xnb()
        .object("TextureCube")
        .put([0, 1, 1])
        .each(0..6, |file, _| file.bytes(&[Color::YELLOW]));
    let files = [
        ("Models/Door.xnb", model("Sky")),
        ("Models/Bare.xnb", model("Missing")),
        ("Models/Sky.xnb", sky.plain()),
        ("Effects/Toon.xnb", wrapped(5, &toon(matrix)).plain()),
    ];
    content(test, &files)
}

fn drawn(device: &mut GraphicsDevice, model: &mut XnaModel) -> Result<Vec<Color>> {
    device.clear(Color::BLACK)?;
    model.draw(device, Mat4::IDENTITY, Mat4::IDENTITY, Mat4::IDENTITY)?;
    device.back_buffer_data()
}

#[test]
fn a_model_draws_with_its_effect_and_its_materials_values() -> Result<()> {
    let (device, content) =
        (&mut *common::extended_device(2, 1), &mut folder("effect-model", "WorldViewProj"));
    let mut door: XnaModel = content.load(device, "Models/Door")?;
    let mut copy = door.clone();
    copy.compiled_effects().try_for_each(|effect| effect.set("Scale", Color::CYAN))?;
    assert_eq!(drawn(device, &mut copy)?, [Color::LIME, Color::BLACK]);
    assert_eq!(drawn(device, &mut door)?, [Color::RED, Color::BLACK]);

    let mut bare: XnaModel = content.load(device, "Models/Bare")?;
    assert_refused(drawn(device, &mut bare), ErrorKind::Unsupported, &["Toon", "Missing"]);
    bare.effects[0] = XnaEffect::Custom(copy.compiled_effect(0)?.clone());
    assert_eq!(drawn(device, &mut bare)?, [Color::LIME, Color::BLACK]);
    assert_refused(bare.compiled_effect(1), ErrorKind::OutOfRange, &["no effect 1", "has 1"]);
    Ok(())
}

#[test]
fn a_mesh_is_drawn_as_it_stands_where_the_matrix_has_a_name_of_its_own() -> Result<()> {
    let (device, content) =
        (&mut *common::extended_device(2, 1), &mut folder("effect-mesh", "xCamera"));
    let mut door: XnaModel = content.load(device, "Models/Door")?;
    assert_refused(
        drawn(device, &mut door),
        ErrorKind::InvalidOperation,
        &["xCamera", "draw_mesh"],
    );
    door.compiled_effect(0)?.set("xCamera", Mat4::IDENTITY)?;
    door.draw_mesh(device, 0)?;
    assert_eq!(device.back_buffer_data()?, [Color::BLACK, Color::RED]);
    assert_refused(door.draw_mesh(device, 1), ErrorKind::OutOfRange, &["no mesh 1"]);
    Ok(())
}
