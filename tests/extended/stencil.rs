//! Every stencil field of `DepthStencilState`, switched in mid-frame.

use std::fmt::Debug;

use cna_llgl::StencilOperation::*;
use cna_llgl::*;

use crate::common::{self, assert_refused, draw_sprite, fill};
use crate::probes::{COMPARISONS, check_columns, column, fill_back, letters};

const STENCIL: DepthStencilState = DepthStencilState::DEPTH_READ.with_stencil_enable(true);

/// Each operation's result for 0, 90 and 255, with a reference of 33.
const OPERATIONS: [(StencilOperation, [u8; 3]); 8] = [
    (Keep, [0, 90, 255]),
    (Zero, [0, 0, 0]),
    (Replace, [33, 33, 33]),
    (Increment, [1, 91, 0]),
    (Decrement, [255, 89, 254]),
    (IncrementSaturation, [1, 91, 255]),
    (DecrementSaturation, [0, 89, 254]),
    (Invert, [255, 165, 0]),
];

fn device(width: u32, stencil: u8) -> common::TestDevice {
    let mut device = common::extended_device(width, 1);
    device.set_rasterizer_state(RasterizerState::CULL_NONE).unwrap();
    device.clear_with(Clear::new().with_depth(0.5).with_stencil(stencil)).unwrap();
    device
}

fn draw(
    device: &mut GraphicsDevice,
    state: DepthStencilState,
    depth: f32,
    clockwise: bool,
) -> Result<()> {
    device.set_depth_stencil_state(state)?;
    if clockwise { fill(device, depth, Color::RED) } else { fill_back(device, depth, Color::RED) }
}

/// Draws each case into its own pixel, then reads the stencil by adding up its bits as red.
#[track_caller]
fn check_stencil<C: Debug>(
    device: &mut GraphicsDevice,
    cases: &[(C, u8)],
    mut draw: impl FnMut(&mut GraphicsDevice, &C) -> Result<()>,
) -> Result<()> {
    for (x, (case, _)) in cases.iter().enumerate() {
        column(device, x)?;
        draw(device, case)?;
    }
    device.clear_with(Clear::new().with_color(Color::BLACK))?;
    device.set_viewport(Viewport::new(0, 0, cases.len() as i32, 1))?;
    device.set_blend_state(BlendState::ADDITIVE)?;
    for bit in (0..8).map(|shift| 1 << shift) {
        let has_bit = STENCIL.with_stencil_function(CompareFunction::Equal).with_stencil_mask(bit);
        device.set_depth_stencil_state(has_bit.with_reference_stencil(255))?;
        fill(device, 0.0, Color::rgb(bit, 0, 0))?;
    }
    for ((case, expected), pixel) in cases.iter().zip(device.back_buffer_data()?) {
        assert_eq!(pixel.r, *expected, "{case:?}");
    }
    device.set_blend_state(BlendState::OPAQUE)
}

#[test]
fn each_operation_wraps_or_stops_as_named() -> Result<()> {
    let device = &mut *device(8, 0);
    for (index, start) in [0, 90, 255].into_iter().enumerate() {
        device.clear_with(Clear::new().with_stencil(start))?;
        let cases = OPERATIONS.map(|(operation, results)| (operation, results[index]));
        check_stencil(device, &cases, |device, &operation| {
            draw(device, STENCIL.with_reference_stencil(33).with_stencil_pass(operation), 0.0, true)
        })?;
    }
    Ok(())
}

#[test]
fn each_outcome_on_each_side_takes_its_own_operation() -> Result<()> {
    type State = DepthStencilState;
    let places = [
        State::with_stencil_pass,
        State::with_stencil_fail,
        State::with_stencil_depth_buffer_fail,
        State::with_counter_clockwise_stencil_pass,
        State::with_counter_clockwise_stencil_fail,
        State::with_counter_clockwise_stencil_depth_buffer_fail,
    ];
    // The reference and depth that pass, fail the stencil test, and fail the depth test.
    let outcomes = [(90, 0.2), (91, 0.2), (90, 0.8)];
    let base = STENCIL
        .with_stencil_function(CompareFunction::Equal)
        .with_counter_clockwise_stencil_function(CompareFunction::Equal);
    let mut cases = Vec::new();
    for two_sided in [true, false] {
        for place in 0..6 {
            for (outcome, clockwise) in
                (0..3).flat_map(|outcome| [(outcome, true), (outcome, false)])
            {
                let taken = outcome + if two_sided && !clockwise { 3 } else { 0 };
                cases.push((
                    (two_sided, place, outcome, clockwise),
                    if place == taken { 165 } else { 90 },
                ));
            }
        }
    }
    check_stencil(&mut device(72, 90), &cases, |device, &(two_sided, place, outcome, clockwise)| {
        let (reference, depth) = outcomes[outcome];
        let state = places[place](base, Invert).with_two_sided_stencil_mode(two_sided);
        draw(device, state.with_reference_stencil(reference), depth, clockwise)
    })
}

#[test]
fn each_function_compares_the_reference_with_the_stored_value_on_either_side() {
    let mut cases = Vec::new();
    for clockwise in [true, false] {
        for (function, passes) in COMPARISONS {
            let colors = passes.map(|passes| if passes { Color::RED } else { Color::BLACK });
            cases.extend(
                (89..)
                    .zip(colors)
                    .map(|(reference, color)| ((clockwise, function, reference), color)),
            );
        }
    }
    check_columns(&mut device(48, 90), &cases, |device, &(clockwise, function, reference)| {
        let state = STENCIL.with_two_sided_stencil_mode(true).with_reference_stencil(reference);
        let state = match clockwise {
            true => state.with_stencil_function(function),
            false => state.with_counter_clockwise_stencil_function(function),
        };
        draw(device, state, 0.0, clockwise)
    });
}

#[test]
fn only_masked_bits_are_compared_and_only_while_enabled() {
    let equal = STENCIL.with_stencil_function(CompareFunction::Equal).with_reference_stencil(0x5F);
    let cases = [
        (equal, Color::BLACK),
        (equal.with_stencil_mask(0xF0), Color::RED),
        (equal.with_stencil_mask(0x0F), Color::BLACK),
        (equal.with_stencil_enable(false), Color::RED),
        (equal, Color::BLACK),
    ];
    for clockwise in [true, false] {
        check_columns(&mut device(5, 0x5A), &cases, |device, &state| {
            draw(device, state, 0.0, clockwise)
        });
    }
}

#[test]
fn only_masked_bits_are_written_but_a_clear_writes_all() -> Result<()> {
    let device = &mut *device(6, 0x5A);
    let masks = [(0xFF, 0xA5), (0x0F, 0x55), (0x00, 0x5A)];
    let cases = masks.map(|(mask, result)| [((mask, true), result), ((mask, false), result)]);
    let invert = STENCIL.with_stencil_pass(Invert);
    check_stencil(device, cases.as_flattened(), |device, &(mask, clockwise)| {
        draw(device, invert.with_stencil_write_mask(mask), 0.0, clockwise)
    })?;
    check_stencil(device, &[((), 0x33)], |device, ()| {
        draw(device, invert.with_stencil_write_mask(0), 0.0, true)?;
        device.clear_with(Clear::new().with_stencil(0x33))
    })
}

#[test]
fn the_two_sides_keep_their_windings_in_a_render_target() -> Result<()> {
    let device = &mut *device(1, 0);
    let options = RenderTargetOptions::new().with_depth_format(DepthFormat::Depth24Stencil8);
    let target = RenderTarget2D::new(device, 2, 1, options)?;
    device.set_render_target(&target)?;
    let state =
        STENCIL.with_two_sided_stencil_mode(true).with_stencil_function(CompareFunction::Never);
    for (x, clockwise) in [true, false].into_iter().enumerate() {
        column(device, x)?;
        draw(device, state, 0.0, clockwise)?;
    }
    device.set_back_buffer()?;
    assert_eq!(target.data::<Color>(device)?, [Color::BLACK, Color::RED]);
    Ok(())
}

#[test]
fn a_mesh_masks_a_sprite() -> Result<()> {
    let device = &mut *device(3, 0);
    let blue = common::solid(device, Color::BLUE);
    let one = STENCIL.with_reference_stencil(1);
    column(device, 1)?;
    draw(device, one.with_stencil_pass(Replace), 0.0, true)?;
    device.set_viewport(Viewport::new(0, 0, 3, 1))?;
    let options = SpriteOptions::new()
        .with_depth_stencil(one.with_stencil_function(CompareFunction::NotEqual));
    draw_sprite(device, options, &blue, Rectangle::new(0, 0, 3, 1))?;
    assert_eq!(letters(device), "BRB");
    Ok(())
}

#[test]
fn a_target_without_stencil_refuses_the_test() -> Result<()> {
    let device = &mut *device(1, 0);
    draw(device, STENCIL, 0.0, true)?;
    let target = RenderTarget2D::new(
        device,
        1,
        1,
        RenderTargetOptions::new().with_depth_format(DepthFormat::Depth24),
    )?;
    device.set_render_target(&target)?;
    assert_refused(
        draw(device, STENCIL, 0.0, true),
        ErrorKind::InvalidOperation,
        &["Depth24Stencil8"],
    );
    Ok(())
}
