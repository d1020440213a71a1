//! Several vertex streams, and instances.

use cna_llgl::bytemuck::{Pod, Zeroable};
use cna_llgl::glam::{Vec2, vec2};
use cna_llgl::{VertexElementFormat as Format, VertexElementUsage as Usage, *};

use crate::common::{self, CORNERS, assert_refused, vertex_colors};
use crate::probes::{letters, strip};

/// Declares a stream of one element, which steps every `EVERY` instances.
macro_rules! stream {
    ($name:ident($type:ty), $format:ident, $usage:expr) => {
        #[derive(Clone, Copy, Pod, Zeroable)]
        #[repr(transparent)]
        pub struct $name<const EVERY: u32>(pub $type);

        impl<const EVERY: u32> Vertex for $name<EVERY> {
            const DECLARATION: VertexDeclaration =
                VertexDeclaration::new(&[VertexElement::new(0, Format::$format, $usage)])
                    .with_instance_frequency(EVERY);
        }
    };
}

stream!(Corner(Vec2), Vector2, Usage::Position);
stream!(Tint(Color), Color, Usage::Color(0));
stream!(Cell([i16; 2]), Short2, Usage::TextureCoordinate(3));
stream!(Uv(Vec2), Vector2, Usage::TextureCoordinate(0));

const COLORS: [Color; 4] = [Color::RED, Color::LIME, Color::BLUE, Color::WHITE];

pub fn corners() -> [Corner<0>; 4] {
    CORNERS.map(|(corner, _)| Corner(corner))
}

/// Shrinks a quad to the pixel that `cell` names.
fn placing(device: &mut GraphicsDevice, cell: &str) -> Result<ShaderEffect> {
    let vertex = format!(
        "in vec2 cna_Position; in vec4 cna_Color0; in ivec2 cna_TexCoord3; out vec4 tint;
         uniform vec2 cna_ViewportSize; uniform int first;
         void main() {{
             vec2 pixel = vec2({cell}) + 0.5 + cna_Position * vec2(0.4, -0.4);
             gl_Position = vec4((pixel / cna_ViewportSize * 2.0 - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
             tint = cna_Color0;
         }}"
    );
    ShaderEffect::new(
        device,
        &vertex,
        "in vec4 tint; out vec4 color; void main() { color = tint; }",
    )
}

fn picture(
    device: &mut GraphicsDevice,
    effect: &dyn Effect,
    primitives: Primitives<'_>,
) -> Result<String> {
    device.clear(Color::BLACK)?;
    device.draw_primitives(effect, primitives)?;
    Ok(letters(device))
}

#[test]
fn a_stock_effect_reads_two_streams_each_from_its_own_offset() -> Result<()> {
    let device = &mut *common::extended_device(1, 1);
    let positions = VertexBuffer::new(device, &[[Corner(Vec2::ZERO); 4], corners()].concat())?;
    let slice = COLORS.map(|color| [Tint::<0>(color); 4]).concat();
    let tints = VertexBuffer::new(device, &slice)?;
    let mut draw = |primitives| picture(device, &vertex_colors(), primitives);
    let both =
        |first, second| strip(positions.with_offset(first)).with_stream(tints.with_offset(second));
    assert_eq!(draw(both(4, 0))?, "R");
    assert_eq!(draw(both(4, 8))?, "B");
    assert_eq!(draw(both(0, 0).with_range(4..8))?, "G");
    assert_eq!(draw(both(0, 8).with_indices(&[0u16, 1, 2, 3]).with_base_vertex(4))?, "W");
    assert_eq!(draw(strip(&positions).with_stream(&slice[4..]).with_range(4..8))?, "B");
    Ok(())
}

#[test]
fn four_streams_feed_one_draw_and_a_fifth_is_refused() -> Result<()> {
    let device = &mut *common::extended_device(1, 1);
    let mut effect = vertex_colors();
    effect.texture = Some(Texture2D::new(device, 2, 1, &[Color::BLACK, Color::YELLOW])?);
    let (corners, tints, uvs) =
        (corners(), [Tint::<0>(Color::CYAN); 4], [Uv::<0>(vec2(0.75, 0.5)); 4]);
    let four =
        strip(&[Cell::<0>([0; 2]); 4]).with_stream(&tints).with_stream(&corners).with_stream(&uvs);
    assert_eq!(picture(device, &effect, four.clone())?, "G");
    assert_refused(
        device.draw_primitives(&effect, four.with_stream(&uvs)),
        ErrorKind::OutOfRange,
        &["5 streams"],
    );
    Ok(())
}

#[test]
fn each_instance_takes_its_own_place_and_colour() -> Result<()> {
    let device = &mut *common::extended_device(3, 2);
    let effect = placing(device, "cna_TexCoord3")?;
    let (cells, tints) = ([[2, 0], [0, 1], [0, 0], [1, 1]].map(Cell::<1>), COLORS.map(Tint::<1>));
    let quad = VertexBuffer::new(device, &corners())?;
    let buffers = (VertexBuffer::new(device, &cells)?, VertexBuffer::new(device, &tints)?);
    let indices = IndexBuffer::new(device, &[0u16, 1, 2, 3])?;
    let mut draw = |primitives| picture(device, &effect, primitives);
    for all in [
        strip(&quad).with_stream(&cells).with_stream(&tints),
        strip(&buffers.0).with_stream(&buffers.1).with_stream(&quad),
    ] {
        assert_eq!(draw(all.clone())?, "B.R/GW.");
        assert_eq!(draw(all.clone().with_indices(&indices))?, "B.R/GW.");
        assert_eq!(draw(all.clone().with_instances(2))?, "..R/G..");
        assert_eq!(draw(all.with_instances(0))?, ".../...");
    }
    let later = strip(&quad).with_stream(&buffers.0).with_stream(buffers.1.with_offset(2));
    assert_eq!(draw(later)?, "..B/W..");
    Ok(())
}

#[test]
fn a_base_vertex_or_a_range_moves_the_vertices_and_not_the_instances() -> Result<()> {
    let device = &mut *common::extended_device(4, 1);
    let effect = placing(device, "gl_InstanceID, 0")?;
    let (padded, tints) = ([[Corner(Vec2::ZERO); 4], corners()].concat(), COLORS.map(Tint::<1>));
    let all = strip(&padded).with_stream(&tints);
    assert_eq!(picture(device, &effect, all.clone().with_range(4..8))?, "RGBW");
    let indexed = all.with_indices(&[0u32, 0, 1, 2, 3]).with_range(1..5).with_base_vertex(4);
    assert_eq!(picture(device, &effect, indexed)?, "RGBW");
    Ok(())
}

#[test]
fn a_stream_steps_at_its_frequency() -> Result<()> {
    let device = &mut *common::extended_device(8, 1);
    let (effect, quad) = (placing(device, "gl_InstanceID, 0")?, corners());
    let (twos, threes) = (COLORS.map(Tint::<2>), COLORS.map(Tint::<3>));
    assert_eq!(picture(device, &effect, strip(&quad).with_stream(&twos))?, "RRGGBBWW");
    assert_eq!(
        picture(device, &effect, strip(&quad).with_stream(&threes).with_instances(7))?,
        "RRRGGGB."
    );
    // Instances with no per-instance stream, after a draw that had one.
    let plain = strip(&quad).with_stream(&[Tint::<0>(Color::BLUE); 4]).with_instances(3);
    assert_eq!(picture(device, &effect, plain)?, "BBB.....");
    Ok(())
}

#[test]
fn ten_thousand_instances_each_reach_their_pixel_from_a_refilled_buffer() -> Result<()> {
    let device = &mut *common::extended_device(100, 100);
    let effect = placing(device, "cna_TexCoord3")?;
    let colors: Vec<Color> =
        (0..10_000).map(|i| Color::rgb((i % 100) as u8, (i / 100) as u8, 9)).collect();
    let (cells, quad) = (VertexBuffer::empty(device, 10_000)?, corners());
    // The first draw is mirrored, and wholly covered by the second.
    for mirror in [99, 0] {
        let cell = |color: &Color| Cell::<1>([color.r.abs_diff(mirror).into(), color.g.into()]);
        cells.set_data(device, 0, &colors.iter().map(cell).collect::<Vec<_>>())?;
        let tints: &[Tint<1>] = bytemuck::cast_slice(&colors);
        device.draw_primitives(&effect, strip(&quad).with_stream(&cells).with_stream(tints))?;
    }
    assert!(device.back_buffer_data()? == colors);
    Ok(())
}

#[test]
fn a_draw_that_would_outrun_a_stream_is_refused() -> Result<()> {
    use ErrorKind::{InvalidArgument, OutOfRange};
    let device = &mut *common::extended_device(1, 1);
    let (quad, tints) = (corners(), COLORS.map(Tint::<2>));
    let short = [Tint::<0>(Color::RED); 3];
    let mut draw = |primitives| device.draw_primitives(&vertex_colors(), primitives);
    assert_refused(
        draw(strip(&quad).with_stream(&tints).with_instances(9)),
        OutOfRange,
        &["9", "8"],
    );
    assert_refused(
        draw(strip(&quad).with_stream(&short).with_range(0..4)),
        OutOfRange,
        &["0..4", "3"],
    );
    assert_refused(draw(strip(&quad).with_stream(&quad)), InvalidArgument, &["Position", "twice"]);
    assert_refused(draw(strip(&tints)), InvalidArgument, &["per-vertex"]);
    assert_eq!(letters(device), ".");
    Ok(())
}

#[test]
fn instances_from_slices_and_refilled_buffers_share_their_uploads() -> Result<()> {
    let device = &mut *common::extended_device(32, 1);
    let effect = placing(device, "first + gl_InstanceID, 0")?;
    let quad = VertexBuffer::new(device, &corners())?;
    let refilled = VertexBuffer::<Tint<2>>::empty(device, 3)?;
    device.present()?;
    for draw in 0..8 {
        effect.set("first", 4 * draw as i32)?;
        let tints = [0, 1].map(|step| Tint::<2>(COLORS[(draw + step) % 4]));
        let stream = if draw % 2 == 0 {
            VertexSource::from(&tints)
        } else {
            refilled.set_data(device, 1, &tints).map(|()| refilled.with_offset(1))?
        };
        device.draw_primitives(&effect, strip(&quad).with_stream(stream))?;
    }
    assert_eq!(letters(device), "RRGGGGBBBBWWWWRR".repeat(2));
    device.present()?;
    // The ring, and the buffer before its first draw and after its last.
    assert_eq!(device.statistics().uploads, 3);
    Ok(())
}
