//! One character's look, and drawing with other effects.

use cna_llgl::anyhow::Result;
use cna_llgl::glam::{Mat4, Vec3, Vec4};
use cna_llgl::math::Ray;
use cna_llgl::model::*;
use cna_llgl::*;
use serde_json::json;

use crate::builder::{Gltf, unlit};
use crate::models::{GREEN, NOTHING, RED, front_view, letters, load, picture_of};
use crate::{assert_refused, common};

/// A white body on the left, whose mirrored child on the right is a red sword.
fn knight() -> Gltf {
    let mut gltf = Gltf::with_square(unlit([1.0; 4]));
    gltf.json["materials"][0]["name"] = "armour".into();
    let sword = gltf.square(unlit(RED));
    gltf.json["nodes"][0] =
        json!({"mesh": 0, "translation": [-1, 0, 0], "scale": [1, 0.5, 1], "children": [1]});
    gltf.push(
        "nodes",
        json!({"name": "sword", "mesh": sword, "translation": [2, 0, 0], "scale": [-1, 1, 1]}),
    );
    gltf
}

/// A row through the middle.
fn row(
    device: &mut GraphicsDevice,
    draw: impl FnOnce(&mut GraphicsDevice) -> cna_llgl::Result<()>,
) -> String {
    device.clear(Color::BLACK).unwrap();
    draw(device).unwrap();
    letters(&device.back_buffer_data().unwrap()[24..32])
}

#[test]
fn a_style_changes_one_character_and_not_the_model() -> Result<()> {
    let device = &mut common::device(8, 8);
    let model = load(device, &knight())?;
    let (pose, mut enemy) = (model.rest_pose(), StyledModel::new(&model));
    let look = |device: &mut _, styled: &StyledModel| {
        row(device, |d| styled.draw(d, &pose, &front_view()))
    };
    enemy.set_tint(Vec3::Y)?;
    assert_eq!(look(device, &enemy), "GGGG....");
    enemy.set_tint(Vec3::ONE)?;
    let blue = common::solid(device, Color::BLUE);
    enemy.set_texture(model.material_index("armour")?, &blue)?;
    let twin = enemy.clone();
    enemy.material_mut(1)?.base_color = Vec4::from(GREEN);
    assert_eq!(look(device, &enemy), "BBBBGGGG");
    *enemy.material_mut(0)? = model.materials()[1].clone();
    assert_eq!(look(device, &enemy), "RRRRGGGG");
    assert_eq!(look(device, &twin), "BBBBRRRR");
    assert_eq!(row(device, |d| model.draw(d, &pose, &front_view())), "WWWWRRRR");

    assert_refused(enemy.material_mut(2), ErrorKind::OutOfRange, "no material 2; the model has 2");
    assert_refused(enemy.set_tint(Vec3::NAN), ErrorKind::InvalidArgument, "tint");
    assert_refused(enemy.set_visible(2, false), ErrorKind::OutOfRange, "no node 2");
    assert_refused(
        enemy.set_variant(Some("gold")),
        ErrorKind::InvalidArgument,
        "no variant named \"gold\"",
    );
    enemy.material_mut(0)?.base_color.x = f32::NAN;
    assert_refused(enemy.draw(device, &pose, &front_view()), ErrorKind::InvalidArgument, "NaN");
    Ok(())
}

#[test]
fn what_is_hidden_is_not_drawn_has_no_bounds_and_stops_no_ray() -> Result<()> {
    let device = &mut common::device(8, 8);
    let model = load(device, &knight())?;
    let (pose, mut hero) = (model.rest_pose(), StyledModel::new(&model));
    let at_sword = Ray::new(Vec3::new(1.0, 0.1, 5.0), Vec3::NEG_Z);
    assert!(hero.intersect(&pose, Mat4::IDENTITY, at_sword)?.is_some());
    hero.set_visible(model.node_index("sword")?, false)?;
    assert_eq!(row(device, |d| hero.draw(d, &pose, &front_view())), "WWWW....");
    assert_eq!(
        (hero.bounds(&pose)?.max.x, hero.intersect(&pose, Mat4::IDENTITY, at_sword)?),
        (0.0, None)
    );
    hero.set_visible(1, true)?;
    hero.set_visible(0, false)?;
    assert!(!hero.is_visible(1)?);
    assert_eq!(row(device, |d| hero.draw(d, &pose, &front_view())), "........");

    let mut gltf = knight();
    gltf.json["nodes"][0]["extensions"] = json!({"KHR_node_visibility": {"visible": false}});
    let model = load(device, &gltf)?;
    assert_eq!(picture_of(device, &model)?, NOTHING);
    let mut shown = StyledModel::new(&model);
    shown.set_visible(0, true)?;
    assert_eq!(row(device, |d| shown.draw(d, &model.rest_pose(), &front_view())), "WWWWRRRR");
    Ok(())
}

#[test]
fn a_variant_replaces_the_materials_that_it_maps() -> Result<()> {
    let device = &mut common::device(8, 8);
    let mut gltf = knight();
    let green = gltf.push("materials", unlit(GREEN));
    let variants = json!([{"name": "plain"}, {"name": "elven"}]);
    gltf.json["extensions"] = json!({"KHR_materials_variants": {"variants": variants}});
    let mappings = json!([{"material": green, "variants": [1]}]);
    gltf.primitive(1)["extensions"] = json!({"KHR_materials_variants": {"mappings": mappings}});
    let model = load(device, &gltf)?;
    assert_eq!(model.variants(), ["plain", "elven"]);
    let mut hero = StyledModel::new(&model);
    for (variant, expected) in
        [(Some("elven"), "WWWWGGGG"), (Some("plain"), "WWWWRRRR"), (None, "WWWWRRRR")]
    {
        hero.set_variant(variant)?;
        assert_eq!(hero.variant(), variant);
        assert_eq!(row(device, |d| hero.draw(d, &model.rest_pose(), &front_view())), expected);
    }
    Ok(())
}

#[test]
fn any_effect_draws_the_whole_or_a_part_where_its_node_puts_it() -> Result<()> {
    let device = &mut common::extended_device(8, 8);
    let model = load(device, &knight())?;
    let (pose, camera, world) =
        (model.rest_pose(), front_view(), Mat4::from_scale(Vec3::new(0.5, 1.0, 1.0)));
    let mut basic = BasicEffect::default();
    (basic.world, basic.view, basic.projection) = (world, camera.view, camera.projection);
    basic.diffuse_color = Vec3::Z;
    let own = ShaderEffect::new(
        device,
        r#"#include "cna/transform.glsl"
           in vec3 cna_Position;
           void main() { gl_Position = cna_ViewProjection * cna_World * vec4(cna_Position, 1.0); }"#,
        "out vec4 color; void main() { color = vec4(0.0, 0.0, 1.0, 1.0); }",
    )?;
    own.set_transforms(world, camera.view, camera.projection)?;
    for effect in [&basic as &dyn Effect, &own] {
        assert_eq!(row(device, |d| model.draw_with(d, &pose, effect)), "..BBBB..");
        assert_eq!(row(device, |d| model.draw_part(d, &pose, 1, 0, effect)), "....BB..");
        assert_eq!(device.rasterizer_state(), RasterizerState::CULL_COUNTER_CLOCKWISE);
        let square = model.meshes()[1].parts()[0].primitives();
        assert_eq!(row(device, |d| d.draw_primitives(effect, square)), "...BB...");
    }
    device.set_rasterizer_state(RasterizerState::CULL_CLOCKWISE)?;
    assert_eq!(row(device, |d| model.draw_with(d, &pose, &basic)), "........");
    assert_refused(
        model.draw_part(device, &pose, 2, 0, &basic),
        ErrorKind::OutOfRange,
        "no mesh 2",
    );
    assert_refused(
        model.draw_part(device, &pose, 1, 1, &basic),
        ErrorKind::OutOfRange,
        "no part 1",
    );
    Ok(())
}
