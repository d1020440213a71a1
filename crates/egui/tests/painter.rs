//! What the painter draws, against arithmetic.

use std::sync::Mutex;

use cna_llgl::anyhow::Result;
use cna_llgl::*;
use cna_llgl_egui::Painter;
use cna_llgl_egui::egui::epaint::{ImageDelta, Primitive};
use cna_llgl_egui::egui::{
    self, ClippedPrimitive, Color32, ColorImage, Mesh, Rect, TextureId, TexturesDelta, pos2,
};

/// egui's own white texture.
const WHITE: TextureId = TextureId::Managed(0);

fn with_device(
    options: DeviceOptions,
    test: impl FnOnce(&mut GraphicsDevice, &mut Painter) -> Result<()>,
) -> Result<()> {
    static ONE_DEVICE: Mutex<()> = Mutex::new(());
    let _lock = ONE_DEVICE.lock();
    let (mut device, mut painter) = (GraphicsDevice::hidden(options)?, Painter::new());
    painter.update_textures(&mut device, &mut delta(WHITE, &[(None, [1, 1], Color32::WHITE)]))?;
    test(&mut device, &mut painter)
}

type Change = (Option<[usize; 2]>, [usize; 2], Color32);

fn delta(id: TextureId, changes: &[Change]) -> TexturesDelta {
    let mut delta = TexturesDelta::default();
    for &(pos, size, color) in changes {
        let whole = ImageDelta::full(ColorImage::filled(size, color), egui::TextureOptions::LINEAR);
        delta.push(id, ImageDelta { pos, ..whole });
    }
    delta
}

fn rect([x, y, width, height]: [f32; 4]) -> Rect {
    Rect::from_min_size(pos2(x, y), egui::vec2(width, height))
}

/// Its two triangles have opposite winding.
fn quad(id: TextureId, place: [f32; 4], color: Color32) -> ClippedPrimitive {
    let mut mesh = Mesh::with_texture(id);
    mesh.add_rect_with_uv(rect(place), rect([0.0, 0.0, 1.0, 1.0]), color);
    mesh.indices = vec![0, 1, 2, 1, 2, 3];
    ClippedPrimitive { clip_rect: Rect::EVERYTHING, primitive: Primitive::Mesh(mesh) }
}

fn letters(pixels: &[Color], width: usize) -> String {
    let known = [
        (Color::RED, 'R'),
        (Color::LIME, 'G'),
        (Color::BLUE, 'B'),
        (Color::WHITE, 'W'),
        (Color::BLACK, '.'),
        (Color::TRANSPARENT, '_'),
    ];
    let letter =
        |pixel: &Color| known.iter().find(|(color, _)| color == pixel).map_or('?', |known| known.1);
    pixels
        .chunks(width)
        .map(|row| row.iter().map(letter).collect())
        .collect::<Vec<String>>()
        .join(" ")
}

#[test]
fn patches_add_up_over_a_frame_that_is_not_painted_and_a_freed_texture_lasts_its_frame()
-> Result<()> {
    for center in [PixelCenter::OpenGl, PixelCenter::Direct3D9] {
        with_device(DeviceOptions::new(4, 4).with_pixel_center(center), |device, painter| {
            let id = TextureId::Managed(1);
            let image = [quad(id, [0.0, 0.0, 4.0, 4.0], Color32::WHITE)];
            painter.update_textures(device, &mut delta(id, &[(None, [4, 4], Color32::RED)]))?;
            painter.paint(device, &image, 1.0)?;
            let patches =
                [(Some([1, 2]), [2, 1], Color32::GREEN), (Some([0, 0]), [1, 1], Color32::WHITE)];
            painter.update_textures(device, &mut delta(id, &patches))?;
            let mut last = delta(id, &[(Some([2, 2]), [1, 1], Color32::BLUE)]);
            last.free.insert(id);
            painter.update_textures(device, &mut last)?;
            painter.paint(device, &image, 1.0)?;
            // Direct3D 9's centres are 1/256 of a pixel short, which a linear filter shows.
            let level = |value: u8| {
                if value <= 2 {
                    0
                } else if value >= 253 {
                    255
                } else {
                    value
                }
            };
            let pixels: Vec<Color> = device
                .back_buffer_data()?
                .iter()
                .map(|p| Color::rgb(level(p.r), level(p.g), level(p.b)))
                .collect();
            assert_eq!(letters(&pixels, 4), "WRRR RRRR RGBR RRRR");
            assert!(painter.paint(device, &image, 1.0).unwrap_err().to_string().contains("freed"));
            Ok(())
        })?;
    }
    Ok(())
}

#[test]
fn colours_are_premultiplied_gamma_whatever_the_games_states_and_those_are_put_back() -> Result<()>
{
    with_device(DeviceOptions::new(12, 4), |device, painter| {
        device.clear_with(Clear::new().with_color(Color::rgb(0, 0, 200)).with_depth(0.0))?;
        device.set_blend_state(BlendState::ADDITIVE)?;
        device.set_depth_stencil_state(
            DepthStencilState::DEFAULT.with_depth_buffer_function(CompareFunction::Less),
        )?;
        device.set_sampler_state(0, SamplerState::POINT_WRAP)?;
        device.set_viewport(Viewport::new(1, 1, 2, 2))?;
        device.set_scissor_rectangle(Rectangle::new(0, 1, 3, 1))?;
        let states = |d: &GraphicsDevice| {
            let fixed = (d.blend_state(), d.depth_stencil_state(), d.rasterizer_state());
            (
                fixed,
                d.sampler_states().to_vec(),
                d.viewport(),
                d.scissor_rectangle(),
                d.presentation_mode(),
            )
        };
        let before = states(device);
        let colors = [[64, 0, 0, 128], [128, 128, 128, 255], [50, 0, 0, 0]];
        let quads = [0, 1, 2].map(|i| {
            quad(WHITE, [4.0 * i as f32, 0.0, 4.0, 4.0], bytemuck::cast::<[u8; 4], _>(colors[i]))
        });
        painter.paint(device, &quads, 1.0)?;
        assert_eq!(states(device), before);
        for (index, Color { r, g, b, .. }) in device.back_buffer_data()?.into_iter().enumerate() {
            let expected: [u8; 3] = [[64, 0, 100], [128; 3], [50, 0, 200]][index % 12 / 4];
            assert!(
                [r, g, b].into_iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 1),
                "{index}: {r} {g} {b}"
            );
        }

        let unknown = [quad(TextureId::User(9), [0.0, 0.0, 1.0, 1.0], Color32::WHITE)];
        assert!(painter.paint(device, &unknown, 1.0).unwrap_err().to_string().contains("User(9)"));
        assert!(painter.paint(device, &quads, f32::NAN).is_err());
        assert_eq!(states(device), before);
        Ok(())
    })
}

#[test]
fn it_covers_the_picture_and_clips_to_real_pixels_whatever_the_virtual_size() -> Result<()> {
    let options = DeviceOptions::new(8, 4)
        .with_virtual_size(1, 1)
        .with_presentation_mode(PresentationMode::Letterbox);
    with_device(options, |device, painter| {
        let mut clipped = quad(WHITE, [-9.0, -9.0, 99.0, 99.0], Color32::RED);
        clipped.clip_rect = rect([0.5, 1.0, 9.0, 0.5]);
        let cleared = ClippedPrimitive {
            clip_rect: Rect::EVERYTHING,
            primitive: Primitive::Clear(rect([1.5, 1.0, 0.5, 1.0])),
        };
        let nothing = ClippedPrimitive { clip_rect: Rect::NOTHING, ..clipped.clone() };
        painter.paint(
            device,
            &[quad(WHITE, [0.0, 0.0, 1.0, 0.5], Color32::GREEN), clipped, cleared, nothing],
            2.0,
        )?;
        assert_eq!(letters(&device.back_buffer_data()?, 8), "..GG.... ........ ...RR_.. ....._..");
        Ok(())
    })
}

#[test]
fn a_render_target_can_be_shown_upright_and_painted_into() -> Result<()> {
    with_device(DeviceOptions::new(2, 2), |device, painter| {
        let target = RenderTarget2D::new(device, 1, 2, RenderTargetOptions::new())?;
        let id = painter.register_texture(&target, SamplerState::POINT_CLAMP);
        device.set_render_target(&target)?;
        device.clear(Color::BLUE)?;
        painter.paint(device, &[quad(WHITE, [0.0, 0.0, 1.0, 1.0], Color32::RED)], 1.0)?;
        device.set_back_buffer()?;
        assert!(
            painter.unregister_texture(id)
                && !painter.unregister_texture(id)
                && !painter.unregister_texture(WHITE)
        );
        let image = [quad(id, [0.0, 0.0, 2.0, 2.0], Color32::WHITE)];
        painter.paint(device, &image, 1.0)?;
        assert_eq!(letters(&device.back_buffer_data()?, 2), "RR BB");
        assert!(painter.paint(device, &image, 1.0).is_err());
        Ok(())
    })
}
