//! Render targets and render passes.

use AttachmentLoadOp::{Clear, Load};
use Format::{D24UNormS8UInt, RGBA8UNorm};

use crate::rig::*;

/// 2×1, with 4 samples.
pub fn multisampled(rig: &Rig, format: Format) -> Result<Texture> {
    let mut descriptor = TextureDescriptor::new(TextureType::Texture2DMS, format, [2, 1, 1]);
    descriptor.samples = 4;
    rig.create_texture(&descriptor)
}

fn target(rig: &Rig, change: impl FnOnce(&mut RenderTargetDescriptor)) -> Result<RenderTarget> {
    rig.create_render_target(&with(change))
}

fn render_pass(rig: &Rig, colors: &[AttachmentLoadOp], depth: bool) -> Result<RenderPass> {
    rig.create_render_pass(&with(|pass: &mut RenderPassDescriptor| {
        let color = |&op| AttachmentFormatDescriptor::new(RGBA8UNorm, op);
        pass.color_attachments = colors.iter().map(color).collect();
        pass.depth_attachment =
            depth.then_some(AttachmentFormatDescriptor::new(D24UNormS8UInt, Clear));
    }))
}

#[test]
fn every_renderable_format_makes_a_complete_target() -> Result<()> {
    run(|rig| {
        let white = rig.solid(|_| {})?;
        for &format in Format::ALL.iter().filter(|format| format.is_color_renderable()) {
            let texture = rig.create_texture(&flat(format, 1, 1))?;
            let target = rig.target(&[&texture], None)?;
            rig.submit(MODES[0], |commands| {
                let pass = commands.begin_render_pass(&target)?;
                if format.is_integer() {
                    refused(pass.clear(color(RED)), Unsupported, "cannot be cleared");
                    return Ok(());
                }
                fill(&pass, &white, [255; 4], 0.0)
            })?;
            let name = format!("{format:?}");
            let one: &[u8] = match () {
                () if format.is_integer() => &[0],
                () if name.ends_with("32Float") => &[0, 0, 0x80, 0x3F],
                () if name.ends_with("16Float") => &[0, 0x3C],
                () => &[0xFF],
            };
            let expected = one.repeat(format.size_bytes() as usize / one.len());
            assert_eq!(rig.read::<u8>(&texture, 0, 0)?, expected, "{name}");
        }
        Ok(())
    })
}

#[test]
fn one_level_of_one_face_or_layer_is_drawn_into() -> Result<()> {
    run(|rig| {
        for texture_type in [TextureType::TextureCube, TextureType::Texture2DArray] {
            let mut descriptor = TextureDescriptor::new(texture_type, RGBA8UNorm, [2, 2, 1]);
            (descriptor.mip_levels, descriptor.array_layers) = (2, 6);
            let texture = rig.create_texture(&descriptor)?;
            let face = AttachmentDescriptor::new(&texture, 1, 4);
            let target = target(rig, |target| target.color_attachments.push(face))?;
            assert_eq!(target.resolution(), Extent2D::new(1, 1));
            rig.submit(MODES[1], |commands| {
                commands.begin_render_pass(&target)?.clear(color(RED))
            })?;
            for layer in 0..6 {
                assert_eq!(
                    rig.read::<Pixel>(&texture, 1, layer)?,
                    [if layer == 4 { RED } else { CLEAR }]
                );
                assert_eq!(rig.read::<Pixel>(&texture, 0, layer)?, [CLEAR; 4]);
            }
        }
        Ok(())
    })
}

#[test]
fn samples_are_kept_between_passes_and_resolved_whatever_the_scissor() -> Result<()> {
    run(|rig| {
        let resolved = rig.row(&[CLEAR; 2])?;
        let (samples, depth) = (multisampled(rig, RGBA8UNorm)?, multisampled(rig, D24UNormS8UInt)?);
        let target = target(rig, |target| {
            target.color_attachments.push(whole(&samples));
            target.resolve_attachments.push(whole(&resolved));
            target.depth_stencil_attachment = Some(whole(&depth));
        })?;
        assert_eq!(target.samples(), 4);
        let masked = |sample_mask| {
            rig.solid(|state| {
                state.rasterizer.multi_sample_enabled = true;
                (state.rasterizer.scissor_test_enabled, state.blend.sample_mask) =
                    (true, sample_mask);
            })
        };
        rig.submit(MODES[0], |commands| {
            let pass = commands.begin_render_pass(&target)?;
            pass.clear(color(CLEAR))?;
            fill(&pass, &masked(0b0001)?, [200, 0, 0, 0], 0.0)?;
            pass.set_scissor(Scissor { x: 0, y: 0, width: 1, height: 1 })?;
            fill(&pass, &masked(0b0011)?, [0, 200, 0, 0], 0.0)
        })?;
        assert_eq!(rig.read::<Pixel>(&resolved, 0, 0)?, [[0, 100, 0, 0], [50, 0, 0, 0]]);

        // The mask of the immediate buffer has ended with it.
        rig.submit(MODES[1], |commands| {
            let pass = commands.begin_render_pass(&target)?;
            pass.set_scissor(Scissor { x: 0, y: 0, width: 1, height: 1 })?;
            fill(&pass, &masked(u32::MAX)?, BLUE, 0.0)
        })?;
        assert_eq!(rig.read::<Pixel>(&resolved, 0, 0)?, [BLUE, [50, 0, 0, 0]]);
        Ok(())
    })
}

#[test]
fn a_render_pass_clears_what_it_names_and_loads_the_rest() -> Result<()> {
    run(|rig| {
        for mode in MODES {
            let (kept, cleared) = (rig.row(&[RED])?, rig.row(&[RED])?);
            let depth = rig.create_texture(&flat(D24UNormS8UInt, 1, 1))?;
            let target = rig.target(&[&kept, &cleared], Some(&depth))?;
            let values = [color(GREEN), ClearValue { depth: Some(0.0), ..ClearValue::default() }];
            rig.submit(mode, |commands| {
                let pass = render_pass(rig, &[Load, Clear], true)?;
                commands.begin_render_pass_with(&target, &pass, &values)?.end_render_pass();
                commands
                    .begin_render_pass_with(&target, &render_pass(rig, &[Load], false)?, &[])
                    .map(drop)
            })?;
            assert_eq!(
                [rig.read::<Pixel>(&kept, 0, 0)?, rig.read(&cleared, 0, 0)?],
                [[RED], [GREEN]]
            );
            assert_eq!(rig.read::<f32>(&depth, 0, 0)?, [0.0]);
        }
        Ok(())
    })
}

#[test]
fn passes_and_clear_values_that_do_not_suit_the_target_are_refused() -> Result<()> {
    run(|rig| {
        refused(render_pass(rig, &[Load; 9], false), OutOfRange, "limit of 8");
        let textures = (0..8).map(|_| rig.row(&[RED])).collect::<Result<Vec<_>>>()?;
        let depth = rig.create_texture(&flat(D24UNormS8UInt, 1, 1))?;
        let eight = rig.target(&textures.iter().collect::<Vec<_>>(), Some(&depth))?;
        rig.submit(MODES[0], |commands| {
            let begin = |ops: &[_], values: &[_]| {
                commands.begin_render_pass_with(
                    &rig.swap_chain,
                    &render_pass(rig, ops, false)?,
                    values,
                )
            };
            refused(begin(&[Load, Load], &[]), InvalidArgument, "the target has None");
            refused(begin(&[Clear], &[]), InvalidArgument, "takes 1 clear values, not 0");
            refused(begin(&[Clear], &[ClearValue::default()]), InvalidArgument, "clear value 0");
            let all = render_pass(rig, &[Clear; 8], true)?;
            refused(
                commands.begin_render_pass_with(&eight, &all, &[color(RED); 9]),
                OutOfRange,
                "9 clear",
            );
            Ok(())
        })
    })
}

/// LLGL would destroy each of these twice.
#[test]
fn incomplete_targets_are_refused() -> Result<()> {
    run(|rig| {
        let (color, small) = (rig.row(&[RED; 2])?, rig.row(&[RED])?);
        let samples = multisampled(rig, RGBA8UNorm)?;
        let of = |format| rig.create_texture(&flat(format, 4, 4));
        refused(rig.target(&[], None), InvalidArgument, "needs an attachment");
        refused(rig.target(&[&of(Format::BC1UNorm)?], None), InvalidArgument, "BC1UNorm cannot be");
        refused(
            rig.target(&[&of(Format::D32Float)?], None),
            InvalidArgument,
            "a colour attachment",
        );
        refused(rig.target(&[], Some(&color)), InvalidArgument, "a depth attachment");
        refused(rig.target(&[&color, &small], None), InvalidArgument, "width: 1");
        refused(rig.target(&[&color, &samples], None), InvalidArgument, "4 samples");
        refused(rig.target(&[&color, &color], None), InvalidArgument, "twice");
        refused(rig.target(&[&color; 9], None), OutOfRange, "limit of 8");
        for (level, layer, words) in [(1, 0, "level 1"), (0, 1, "layer 1")] {
            let missing = AttachmentDescriptor::new(&color, level, layer);
            refused(
                target(rig, |target| target.color_attachments.push(missing)),
                OutOfRange,
                words,
            );
        }
        let floats = rig.create_texture(&flat(Format::R32Float, 2, 1))?;
        for (from, to, words) in [
            (&color, &small, "of 1 samples"),
            (&samples, &floats, "R32Float"),
            (&samples, &small, "width: 1"),
        ] {
            let resolving = target(rig, |target| {
                target.color_attachments.push(whole(from));
                target.resolve_attachments.push(whole(to));
            });
            refused(resolving, InvalidArgument, words);
        }
        Ok(())
    })
}

#[test]
fn a_part_of_the_back_buffer_is_copied_whatever_the_scissor() -> Result<()> {
    run(|rig| {
        let scissored = rig.solid(|state| state.rasterizer.scissor_test_enabled = true)?;
        for mode in MODES {
            let descriptor = flat(RGBA8UNorm, 1, 9);
            let texture = rig.create_texture(&descriptor)?;
            let part =
                TextureRegion { offset: [0, 7, 0], extent: [1, 2, 1], ..descriptor.region(0, 0) };
            let window = rig.render_window(mode, &rig.swap_chain, |pass| {
                pass.clear(color(BLUE))?;
                pass.set_scissor(Scissor { x: 3, y: 1, width: 1, height: 1 })?;
                fill(pass, &scissored, RED, 0.0)?;
                pass.copy_texture_from_framebuffer(&texture, &part, [3, 1])?;
                refused(
                    pass.copy_texture_from_framebuffer(&texture, &part, [3, 3]),
                    OutOfRange,
                    "(3, 3)",
                );
                fill(pass, &scissored, GREEN, 0.0)
            })?;
            assert_eq!(rig.read::<Pixel>(&texture, 0, 0)?[6..], [CLEAR, RED, BLUE]);
            assert_eq!(window[6..9], [BLUE, GREEN, BLUE]);
            let elsewhere = rig
                .render_row(1, |pass| pass.copy_texture_from_framebuffer(&texture, &part, [0, 0]));
            refused(elsewhere, InvalidOperation, "only a pass on a swap chain");
        }
        Ok(())
    })
}

#[test]
fn the_back_buffers_depth_is_copied_too_in_turns_with_its_colour() -> Result<()> {
    run(|rig| {
        let Extent2D { width, height } = rig.swap_chain.resolution();
        let depth = rig.create_texture(&flat(Format::D24UNormS8UInt, width, height))?;
        let top = TextureRegion { extent: [width, 1, 1], ..depth.descriptor().region(0, 0) };
        for (value, pixel) in [(0.25, RED), (0.5, BLUE)] {
            let window = rig.render_window(MODES[0], &rig.swap_chain, |pass| {
                pass.clear(ClearValue { depth: Some(value), ..color(pixel) })?;
                pass.copy_depth_from_framebuffer(&depth, &top)
            })?;
            assert_eq!(window[0], pixel);
            let depths = rig.read::<f32>(&depth, 0, 0)?;
            assert!(depths[0] == 1.0 && (depths[depths.len() - 1] - value).abs() < 1e-6);
        }
        let colors = rig.create_texture(&flat(RGBA8UNorm, width, height))?;
        for (mode, texture, kind, words) in [
            (MODES[0], &colors, InvalidArgument, "RGBA8UNorm"),
            (MODES[1], &depth, Unsupported, "deferred"),
        ] {
            let copy = |pass: &RenderPassEncoder| pass.copy_depth_from_framebuffer(texture, &top);
            refused(rig.render_window(mode, &rig.swap_chain, copy), kind, words);
        }
        Ok(())
    })
}

#[test]
fn a_lower_left_origin_stores_the_picture_as_a_window_does() -> Result<()> {
    run(|rig| {
        let texture = rig.create_texture(&flat(Format::RGBA8UNorm, 1, 4))?;
        let target = rig.create_render_target(&with(|target: &mut RenderTargetDescriptor| {
            target.color_attachments = vec![whole(&texture)];
            target.screen_origin = ScreenOrigin::LowerLeft;
        }))?;
        let state = with(|state: &mut GraphicsState| {
            (state.rasterizer.scissor_test_enabled, state.rasterizer.cull_mode) =
                (true, CullMode::Back);
        });
        let rows = "void main() { pixel = vec4(floor(gl_FragCoord.y) / 255, 0, 0, 1); }";
        let rows = rig.pipeline([COVER, rows], None, state)?;
        // The viewport leaves the bottom row out, and the scissor the top two.
        let draw = |pass: &RenderPassEncoder| {
            pass.set_viewport(Viewport::new(0.0, 0.0, 1.0, 3.0))?;
            pass.set_scissor(Scissor { x: 0, y: 2, width: 1, height: 2 })?;
            pass.set_pipeline_state(&rows)?;
            pass.draw(0..3, 0..1)
        };
        rig.submit(MODES[0], |commands| draw(&commands.begin_render_pass(&target)?))?;
        assert_eq!(rig.read::<Pixel>(&texture, 0, 0)?, [CLEAR, [1, 0, 0, 255], CLEAR, CLEAR]);
        for mode in MODES {
            assert_eq!(rig.render(mode, [1, 4], draw)?, [CLEAR, CLEAR, [2, 0, 0, 255], CLEAR]);
            // That clears first, and the program stays bound from one target to the other.
            assert_eq!(rig.render_window(mode, &rig.swap_chain, draw)?[8], [1, 0, 0, 255]);
        }
        rig.submit(MODES[1], |commands| {
            refused(commands.begin_render_pass(&target), Unsupported, "LowerLeft");
            Ok(())
        })
    })
}
