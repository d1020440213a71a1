//! Models from XNB files.

use cna_llgl::content::{Content, XnaEffect, XnaModel, XnbReference};
use cna_llgl::glam::{Mat4, Vec3, vec3};
use cna_llgl::model::ModelData;
use cna_llgl::*;

use crate::common;
use crate::files::assert_refused;
use crate::writer::*;

/// A position and half-float texture coordinates. The first is never used.
const VERTICES: [([f32; 3], [u16; 2]); 5] = [
    ([9.0; 3], [0; 2]),
    ([0.0, 1.0, 0.5], [0, 0]),
    ([1.0, 1.0, 0.5], [0x3C00, 0]),
    ([0.0, -1.0, 0.5], [0, 0x3C00]),
    ([1.0, -1.0, 0.5], [0x3C00, 0x3C00]),
];

fn vertices(file: Writer) -> Writer {
    file.each(VERTICES, |file, (position, uv)| file.put(position).put(uv))
}

fn indices(file: Writer) -> Writer {
    file.object("IndexBuffer").put(1u8).bytes(&[9u16, 0, 1, 2, 2, 1, 3])
}

/// The child moves its mesh half way to the left, and the root the other half.
fn bones(file: Writer, parent_of_root: u8) -> Writer {
    let half = Mat4::from_translation(Vec3::X * -0.5);
    let file = file.object("Model").put(2).string("Root").put(half).string("Door").put(half);
    file.put(parent_of_root).counted(&[2u8]).put(1u8).put(0)
}

pub fn basic(texture: &str) -> impl Fn(Writer) -> Writer {
    move |file| {
        let colors = [vec3(1.0, 0.5, 1.0), Vec3::ZERO, Vec3::ONE];
        file.object("BasicEffect").text(texture).put(colors).put([8f32, 1.0]).put(0u8)
    }
}

fn model_with(parent_of_root: u8, base_vertex: u32, effect: impl Fn(Writer) -> Writer) -> Writer {
    let mut file = bones(xnb(), parent_of_root)
        .put(1)
        .string("Leaf")
        .put(2u8)
        .put([0f32, 0.0, 0.0, 2.0])
        .null();
    file.shared = 3;
    let file =
        file.put(1).put([base_vertex, 4, 1, 2]).null().raw(&[1, 2, 3]).put(1u8).string("tag");
    let file =
        file.object("VertexBuffer").put([16, 2]).put([0, 2, 0, 0]).put([12, 10, 2, 0]).put(5);
    effect(indices(vertices(file)))
}

/// A quad that covers the left half of the viewport.
pub fn model(effect: impl Fn(Writer) -> Writer) -> Writer {
    model_with(0, 1, effect)
}

pub fn old_model() -> Writer {
    let mut file = bones(old_xnb(), 0).put(1).object("VertexDeclaration").put(2);
    file.shared = 1;
    let file = file.put([0u16, 0]).put([2u8, 0, 0, 0]).put([0u16, 12]).put([15u8, 0, 5, 0]);
    let file = file.put(1).string("Leaf").put(2u8).put([0f32, 0.0, 0.0, 2.0]);
    let file = indices(vertices(file.object("VertexBuffer").put(80))).null();
    basic(r"..\Textures\Wood")(
        file.put(1).put([0, 1, 4, 1, 2, 0]).null().small(1).put(1u8).string("tag"),
    )
}

fn folder(test: &str, model: &Writer) -> Content {
    let wood = xnb().texture(0, [2, 1], &[&[Color::YELLOW, Color::rgba(0, 255, 255, 100)]]);
    let files = [
        ("Models/Door.xnb", model.lzx()),
        ("textures/wood.xnb", wood.plain()),
        ("Models/Grey.xnb", xnb().dot(Color::rgb(64, 64, 64)).plain()),
        ("Models/Sky.xnb", crate::textures::cube().plain()),
    ];
    content(test, &files)
}

fn drawn(device: &mut GraphicsDevice, model: &mut XnaModel) -> Result<Vec<Color>> {
    device.clear(Color::BLACK)?;
    device.set_sampler_state(0, SamplerState::POINT_CLAMP)?;
    model.draw(device, Mat4::IDENTITY, Mat4::IDENTITY, Mat4::IDENTITY)?;
    device.back_buffer_data()
}

#[test]
fn a_model_of_either_version_is_drawn_at_its_bones_with_the_texture_that_it_names() -> Result<()> {
    let device = &mut *common::device(4, 1);
    for file in [model(basic(r"..\Textures\Wood")), old_model()] {
        let content = &mut folder("door", &file);
        let mut door: XnaModel = content.load(device, "Models/Door")?;
        let pixels = drawn(device, &mut door)?;
        let expected =
            [Color::rgb(255, 128, 0), Color::rgb(0, 128, 255), Color::BLACK, Color::BLACK];
        pixels
            .iter()
            .zip(expected)
            .for_each(|(&seen, expected)| common::assert_near(Color { a: 255, ..seen }, expected));
        assert_eq!((door.root, door.tag.get()), (Some(0), Ok("tag".to_owned())));
        let wood: Texture2D = content.load(device, "Textures/Wood")?;
        assert_eq!(*door.stock_effects_mut().next().unwrap().texture_mut(), Some(wood));

        let hinge = door.bone_index("Door")?;
        door.bones[hinge].transform = Mat4::from_translation(Vec3::X * 0.5);
        assert_eq!(drawn(device, &mut door)?, [&pixels[2..], &pixels[..2]].concat());
        let mut unmoved = content.load(device, "Models/Door")?;
        assert_eq!(drawn(device, &mut unmoved)?, pixels);
    }
    Ok(())
}

#[test]
fn each_stock_effect_has_its_values() -> Result<()> {
    let device = &mut *common::device(4, 1);
    let mut load = |effect: &dyn Fn(Writer) -> Writer| {
        let mut model: XnaModel = folder("effects", &model(effect)).load(device, "Models/Door")?;
        Ok::<_, Error>(model.stock_effects_mut().next().unwrap().clone())
    };
    let (x, y, z) = (Vec3::X, Vec3::Y, Vec3::Z);
    let StockEffect::AlphaTest(e) =
        load(&|f| f.object("AlphaTestEffect").text("").put([5, 99]).put(x).put(0.5f32).put(1u8))?
    else {
        panic!()
    };
    assert_eq!(
        (e.alpha_function, e.reference_alpha, e.diffuse_color, e.alpha),
        (CompareFunction::GreaterEqual, 99, x, 0.5)
    );
    assert!(e.vertex_color_enabled && e.texture.is_none());
    let StockEffect::DualTexture(e) =
        load(&|f| f.object("DualTextureEffect").text("").text("Grey").put(y).put(0.5f32).put(0u8))?
    else {
        panic!()
    };
    assert_eq!(
        (e.texture, e.texture2.unwrap().width(), e.diffuse_color, e.alpha),
        (None, 1, y, 0.5)
    );
    let StockEffect::EnvironmentMap(e) = load(&|f| {
        f.object("EnvironmentMapEffect")
            .text("")
            .text("Sky")
            .put(0.25f32)
            .put(x)
            .put(2f32)
            .put([y, z])
            .put(0.5f32)
    })?
    else {
        panic!()
    };
    assert_eq!(
        (e.environment_map.unwrap().size(), e.environment_map_amount, e.fresnel_factor),
        (2, 0.25, 2.0)
    );
    assert_eq!(
        (e.environment_map_specular, e.diffuse_color, e.emissive_color, e.alpha),
        (x, y, z, 0.5)
    );
    let StockEffect::Skinned(e) =
        load(&|f| f.object("SkinnedEffect").text("").put(2).put([x, y, z]).put([9f32, 0.5]))?
    else {
        panic!()
    };
    assert_eq!(
        (e.weights_per_vertex, e.specular_power, e.alpha),
        (WeightsPerVertex::Two, 9.0, 0.5)
    );
    assert_eq!([e.diffuse_color, e.emissive_color, e.specular_color], [x, y, z]);
    Ok(())
}

pub fn compiled(file: Writer) -> Writer {
    let file = file
        .object("EffectMaterial")
        .text("Toon")
        .object(&generic("Dictionary", &["System.String", "System.Object"]));
    file.put(2)
        .string("Edge")
        .object("Single")
        .put(2f32)
        .string("Ramp")
        .object("ExternalReference")
        .text("Grey")
}

#[test]
fn a_compiled_effect_that_is_missing_is_refused_by_name_until_it_is_replaced() -> Result<()> {
    let device = &mut *common::device(4, 1);
    let mut door: XnaModel = folder("compiled", &model(compiled)).load(device, "Models/Door")?;
    assert_refused(
        drawn(device, &mut door),
        ErrorKind::Unsupported,
        r#"compiled effect "Toon"; port"#,
    );
    let XnaEffect::Compiled { parameters, .. } = &door.effects[0] else { panic!() };
    assert_eq!(parameters["Edge"].get(), Ok(2f32));
    assert_eq!(parameters["Ramp"].get::<XnbReference>()?.name_from("Models/Door"), "Models/Grey");
    door.effects[0] = XnaEffect::Stock(BasicEffect::default().into());
    assert_eq!(drawn(device, &mut door)?, [Color::WHITE, Color::WHITE, Color::BLACK, Color::BLACK]);
    Ok(())
}

#[test]
fn it_is_a_model_too() -> Result<()> {
    let device = &mut *common::device(4, 1);
    let content = &mut folder("as-model", &model(basic(r"..\Textures\Wood")));
    let data: ModelData = content.load(device, "Models/Door")?;
    assert_eq!(
        data.triangles()?[0],
        [vec3(-1.0, 1.0, 0.5), vec3(0.0, 1.0, 0.5), vec3(-1.0, -1.0, 0.5)]
    );
    assert!((data.materials[0].base_color.y - 0.214).abs() < 0.001);
    assert_eq!(
        data.materials[0].base_color_map.as_ref().unwrap().texture.pixels()?[0],
        Color::YELLOW
    );
    let model: Model = content.load(device, "Models/Door")?;
    assert_eq!((model.node_index("Door")?, model.triangle_count()), (1, 2));
    Ok(())
}

#[test]
fn a_model_that_does_not_hold_together_is_refused() {
    let device = &mut *common::device(1, 1);
    let mut refused = |file: Writer, words: &str| {
        assert_refused(
            folder("broken", &file).load::<XnaModel>(device, "Models/Door"),
            ErrorKind::Content,
            words,
        );
    };
    refused(model_with(2, 1, basic("")), "cycle");
    refused(model_with(3, 1, basic("")), "bone 3, and the model has 2");
    refused(model_with(0, 2, basic("")), "vertex 5, and its buffer has 5");
    refused(model(basic("Oak")), r#"Door.xnb: there is no "Oak""#);
    refused(model(basic("Door")), "it contains a model, not a texture");
    refused(model(basic(r"..\..\Wood")), "lies outside the folder");
}
