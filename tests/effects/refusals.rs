//! Out-of-bounds draws and uploads return errors that name the value, and change nothing.

use cna_llgl::ErrorKind::{InvalidArgument, OutOfRange};
use cna_llgl::bytemuck::{Pod, Zeroable};
use cna_llgl::glam::{Mat4, Vec3};
use cna_llgl::{VertexElementFormat as Format, VertexElementUsage as Usage, *};

use crate::common::{self, assert_refused, vertex_colors};
use crate::geometry::triangles;
use crate::probes::{letters, list, strip};

#[track_caller]
fn refused(
    device: &mut GraphicsDevice,
    primitives: Primitives<'_>,
    kind: ErrorKind,
    words: &[&str],
) {
    assert_refused(device.draw_primitives(&vertex_colors(), primitives), kind, words);
    assert_eq!(letters(device), "....");
}

#[test]
fn a_range_outside_its_data_is_refused() -> Result<()> {
    let (device, vertices) = (&mut *common::device(4, 1), triangles());
    let buffer = VertexBuffer::new(device, &vertices)?;
    for source in [VertexSource::from(&buffer), (&vertices).into()] {
        refused(device, list(source).with_range(9..15), OutOfRange, &["9..15", "12"]);
        refused(device, list(source).with_range(0..u32::MAX), OutOfRange, &["4294967295"]);
        let backwards = std::ops::Range { start: 6, end: 3 };
        refused(device, list(source).with_range(backwards), OutOfRange, &["6..3"]);
        let indexed = list(source).with_indices(&[0u16, 1, 2]);
        refused(device, indexed.with_range(3..6), OutOfRange, &["indices 3..6"]);
    }
    refused(device, list(buffer.with_offset(13)), OutOfRange, &["13", "12"]);
    refused(device, list(buffer.with_offset(6)).with_range(3..9), OutOfRange, &["3..9", "6"]);
    Ok(())
}

#[test]
fn an_index_outside_the_vertices_is_refused() -> Result<()> {
    let device = &mut *common::device(4, 1);
    let vertices = VertexBuffer::new(device, &triangles())?;
    let values = [0u16, 1, 2, 9, 12, 11];
    let buffer = IndexBuffer::new(device, &values)?;
    for indices in [IndexSource::from(&buffer), (&values).into()] {
        let all = list(&vertices).with_indices(indices);
        let first = || all.clone().with_range(0..3);
        refused(device, all.clone(), OutOfRange, &["index 12", "12 vertices"]);
        for base in [-1, 10, i32::MIN, i32::MAX] {
            refused(device, first().with_base_vertex(base), OutOfRange, &[&base.to_string()]);
        }
        let offset = list(vertices.with_offset(10)).with_indices(indices).with_range(0..3);
        refused(device, offset, OutOfRange, &["index 2", "2 vertices"]);
    }
    Ok(())
}

#[test]
fn an_index_is_checked_again_after_the_buffer_changes() -> Result<()> {
    let device = &mut *common::device(4, 1);
    let (vertices, indices) = (triangles(), IndexBuffer::new(device, &[0u32; 3])?);
    device.draw_primitives(&vertex_colors(), list(&vertices).with_indices(&indices))?;
    indices.set_data(device, 1, &[500])?;
    refused(device, list(&vertices).with_indices(&indices), OutOfRange, &["500"]);
    indices.set_data(device, 1, &[1, 2])?;
    device.draw_primitives(&vertex_colors(), list(&vertices).with_indices(&indices))?;
    assert_eq!(letters(device), "R...");
    Ok(())
}

#[test]
fn the_16_bit_index_65535_is_refused_wherever_it_enters() -> Result<()> {
    let device = &mut *common::device(4, 1);
    let (vertices, cut) =
        (VertexBuffer::<VertexPositionColor>::empty(device, 70_000)?, [0, 1, u16::MAX]);
    assert_refused(IndexBuffer::new(device, &cut), OutOfRange, &["65535"]);
    let indices = IndexBuffer::new(device, &[4u16, 5, 6])?;
    assert_refused(indices.set_data(device, 0, &cut), OutOfRange, &["65535"]);
    assert_eq!(indices.data(device)?, [4, 5, 6]);
    refused(device, strip(&vertices).with_indices(&cut), OutOfRange, &["65535"]);
    Ok(())
}

#[test]
fn a_count_that_makes_no_whole_primitives_is_refused() {
    use PrimitiveType::*;
    let (device, vertices) = (&mut *common::device(4, 1), triangles());
    for (kind, count) in [(TriangleList, 4), (TriangleStrip, 2), (LineList, 3), (LineStrip, 1)] {
        let primitives = Primitives::new(kind, &vertices[..count]);
        refused(device, primitives, InvalidArgument, &[&format!("{kind:?}"), &count.to_string()]);
    }
    refused(device, list(&vertices).with_base_vertex(3), InvalidArgument, &["base vertex 3"]);
}

#[test]
fn a_write_past_the_end_of_a_buffer_writes_nothing() -> Result<()> {
    let (device, vertices) = (&mut *common::device(4, 1), triangles());
    let buffer = VertexBuffer::new(device, &vertices)?;
    assert_refused(buffer.set_data(device, 10, &vertices[..3]), OutOfRange, &["10..13", "12"]);
    assert_refused(buffer.set_data(device, u32::MAX, &vertices), OutOfRange, &["4294967295"]);
    assert_eq!(buffer.data(device)?, vertices);
    let indices = IndexBuffer::new(device, &[1u16, 2])?;
    assert_refused(indices.set_data(device, 1, &[8, 9]), OutOfRange, &["1..3"]);
    assert_eq!(indices.data(device)?, [1, 2]);
    for count in [0, u32::MAX] {
        assert_refused(
            VertexBuffer::<VertexPositionColor>::empty(device, count),
            OutOfRange,
            &["limit"],
        );
        assert_refused(IndexBuffer::<u16>::empty(device, count), OutOfRange, &["limit"]);
    }
    Ok(())
}

#[test]
fn vertices_that_lack_what_the_effect_reads_are_refused_by_its_name() {
    let device = &mut *common::device(4, 1);
    let texture = common::solid(device, Color::WHITE);
    let lit = [VertexPositionNormalTexture::default(); 3];
    let mut check = |effect: &dyn Effect, vertices: VertexSource<'_>, usage: &str| {
        assert_refused(device.draw_primitives(effect, list(vertices)), InvalidArgument, &[usage]);
    };
    check(&vertex_colors(), (&lit).into(), "Color(0)");
    check(&SkinnedEffect::default(), (&lit).into(), "BlendWeight");
    let (mut dual, mut pbr, mut basic) =
        (DualTextureEffect::default(), PbrEffect::default(), vertex_colors());
    dual.texture2 = Some(texture.clone());
    check(&dual, (&lit).into(), "TextureCoordinate(1)");
    pbr.normal_map = PbrMap::from(&texture);
    check(&pbr, (&lit).into(), "Tangent");
    basic.lighting = Some(Lighting::DEFAULT);
    check(&basic, (&triangles()).into(), "Normal");
    basic.texture = Some(texture);
    check(&basic, (&triangles()).into(), "TextureCoordinate(0)");
    assert_eq!(letters(device), "....");
}

/// Three vertices of 16 bytes with these elements.
macro_rules! declared {
    ($($offset:literal $format:ident $usage:expr),*) => {{
        #[derive(Clone, Copy, Pod, Zeroable)]
        #[repr(C)]
        struct Own([f32; 4]);

        impl Vertex for Own {
            const DECLARATION: VertexDeclaration =
                VertexDeclaration::new(&[$(VertexElement::new($offset, Format::$format, $usage)),*]);
        }
        list(&[Own([0.0; 4]); 3])
    }};
}

#[test]
fn a_declaration_that_cannot_be_read_is_refused() {
    let device = &mut *common::device(4, 1);
    refused(device, declared!(), InvalidArgument, &["no elements"]);
    refused(device, declared!(8 Vector3 Usage::Position), OutOfRange, &["8..20", "16"]);
    refused(device, declared!(2 Vector3 Usage::Position), OutOfRange, &["multiple of 4"]);
    refused(device, declared!(0 Single Usage::Color(2)), OutOfRange, &["Color(2)"]);
    let twice = declared!(0 Vector2 Usage::Position, 8 Vector2 Usage::Position);
    refused(device, twice, InvalidArgument, &["Position", "twice"]);
    let integers = declared!(0 Vector3 Usage::Position, 12 Byte4 Usage::Color(0));
    refused(device, integers, InvalidArgument, &["Color(0)", "integers"]);
}

#[test]
fn a_value_that_is_not_finite_is_refused_every_time_and_the_next_draw_works() -> Result<()> {
    let (device, vertices) = (&mut *common::device(4, 1), triangles());
    let (mut moved, mut tinted) = (vertex_colors(), vertex_colors());
    moved.world = Mat4::from_translation(Vec3::NAN);
    tinted.diffuse_color = Vec3::INFINITY;
    for (effect, name) in [(&moved, "World"), (&moved, "World"), (&tinted, "DiffuseColor")] {
        assert_refused(device.draw_primitives(effect, list(&vertices)), InvalidArgument, &[name]);
    }
    assert_eq!(letters(device), "....");
    device.draw_primitives(&vertex_colors(), list(&vertices))?;
    assert_eq!(letters(device), "RGBW");
    Ok(())
}

#[test]
fn a_shaders_error_gives_its_line_as_a_number() {
    let device = &mut crate::common::extended_device(1, 1);
    let warns_first = "#version 450\n#extension GL_none : warn\n#include \"cna/fog.glsl\"\nvoid main() {\nx = 1; }";
    for (source, line) in [
        (warns_first, Some(5)),
        ("\r\n\r\n#include \"none.glsl\"", Some(3)),
        ("/*\n*/ void main() { é }", Some(2)),
        ("void unused() {}", None),
    ] {
        let error = ShaderEffect::fragment(device, source).unwrap_err();
        assert_eq!((error.line(), error.path()), (line, None), "{error}");
    }
    let compute = "layout(local_size_x = 1) in;\n\nvoid main() { x = 1; }";
    assert_eq!(ComputeEffect::new(device, compute).unwrap_err().line(), Some(3));
}
