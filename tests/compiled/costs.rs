//! What is compiled, and when; and that a steady frame allocates nothing.

use cna_llgl::glam::{Mat4, Vec2, Vec3};
use cna_llgl::*;

use crate::builder::*;
use crate::common;
use crate::heap::HEAP;
use crate::probe::draw_quad;
use crate::sprites::{TINTED, scaling};

/// An effect with a preshader on its matrix, a texture, a render state and a sampler state.
pub fn typical() -> Fx {
    let states = [(TEXTURE_STATE, 0, Value::Named("Map")), (165, 0, Value::Integer(3))];
    let parameters = [
        Variable::floats("World", 4, 4).annotated(&[Variable::text("UIWidget", "None")]),
        Variable::floats("Bones", 4, 3).times(2),
        Variable::texture("Map", TEXTURE),
        Variable::sampler("S", &states),
    ];
    let source = "vs_2_0; dcl_position v0; dcl_color v1; m4x4 oPos, v0, c0; mov oD0, v1; mova a0.x, v1; mul oT0, c4, c5[a0.x]";
    let preshader = expression("rcp r0, c0; mul.s4 o16, r0, c4", &[], "World=c0:4");
    let first = (
        VERTEX_SHADER,
        0,
        Value::Code(shader_with_preshader(source, "World=c0:4 Bones=c5:6", &preshader)),
    );
    let pass = [first, pixel(TINTED, "S=s0"), (8, 0, Value::Integer(1))];
    Fx::new(&parameters).pass(&pass).technique("Other", &[], &[&pass])
}

#[test]
fn a_pass_is_compiled_at_its_first_draw_or_when_it_is_prepared() -> Result<()> {
    let (device, effect) = (&mut *common::extended_device(1, 1), typical().effect());
    assert_eq!(effect.program_count(), 0);
    draw_quad(device, &effect)?;
    assert_eq!(effect.program_count(), 1);
    effect.prepare(device)?;
    assert_eq!(effect.program_count(), 2);
    effect.set_technique("Other")?;
    draw_quad(device, &effect.clone())?;
    assert_eq!(effect.program_count(), 2);

    let (effect, white) = (scaling().effect(), device.white_texture().clone());
    effect.prepare(device)?;
    common::draw_sprite(
        device,
        SpriteOptions::new().with_compiled_effect(&effect),
        &white,
        Vec2::ZERO,
    )?;
    assert_eq!(effect.program_count(), 1);
    Ok(())
}

#[test]
fn draws_with_changed_values_allocate_nothing() -> Result<()> {
    let device = &mut *common::extended_device(1, 1);
    let (effect, on_sprites, white) =
        (typical().effect(), scaling().effect(), device.white_texture().clone());
    let mut frame = |time: f32| -> Result<usize> {
        let before = HEAP.get().0;
        for step in 0..20 {
            let world = Mat4::from_translation(Vec3::X * (time + step as f32));
            effect.set("World", world)?;
            effect.set("Bones", &[world; 2])?;
            effect.set_texture("Map", &white)?;
            effect.set_technique(["Main", "Other"][step % 2])?;
            draw_quad(device, &effect)?;
            on_sprites.set("Scale", world.w_axis)?;
            common::draw_sprite(
                device,
                SpriteOptions::new().with_compiled_effect(&on_sprites),
                &white,
                Vec2::ZERO,
            )?;
        }
        device.present().map(|()| HEAP.get().0 - before)
    };
    assert!(frame(0.0)? > 0);
    frame(0.25)?;
    assert_eq!(frame(0.5)?, 0);
    Ok(())
}
