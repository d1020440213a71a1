//! The stock vertex structs, and users' own.

use cna_llgl::bytemuck::{Pod, Zeroable};
use cna_llgl::glam::Vec3;
use cna_llgl::{VertexElementFormat as Format, VertexElementUsage as Usage, *};

use crate::bench::{Bench, FullVertex, effect};
use crate::common::{self, CORNERS};
use crate::probes::strip;
use crate::reference::Reference;
use crate::skinning::pose;

/// Checks that the mesh draws the same with vertex type `V` as with `FullVertex`, from a slice and from a buffer.
#[track_caller]
fn check<V: Vertex>(bench: &mut Bench, effect: &impl Reference, convert: fn(&FullVertex) -> V) {
    let expected = bench.check(effect);
    let vertices: Vec<V> = bench.mesh.iter().map(convert).collect();
    let buffer = VertexBuffer::new(&mut bench.device, &vertices).unwrap();
    assert_eq!(bench.draw(effect, &vertices), expected);
    assert_eq!(bench.draw(effect, &buffer), expected);
}

#[test]
fn each_stock_vertex_feeds_every_one_of_its_elements() {
    let bench = &mut Bench::new(Profile::Cna);
    let (texture, texture2) = (bench.texture(), bench.texture());

    let mut basic = effect!(BasicEffect { vertex_color_enabled: true });
    check(bench, &basic, |v| VertexPositionColor::new(v.position, v.color));
    basic.texture = texture.clone();
    check(bench, &basic, |v| VertexPositionColorTexture::new(v.position, v.color, v.uv[0]));
    basic.vertex_color_enabled = false;
    check(bench, &basic, |v| VertexPositionTexture::new(v.position, v.uv[0]));
    basic.lighting = Some(Lighting::DEFAULT);
    check(bench, &basic, |v| VertexPositionNormalTexture::new(v.position, v.normal, v.uv[0]));

    let dual = effect!(DualTextureEffect { texture: texture.clone(), texture2: texture2 });
    check(bench, &dual, |v| VertexPositionDualTexture::new(v.position, v.uv[0], v.uv[1]));

    let mut skinned = effect!(SkinnedEffect { texture: texture, bones: pose(0.4) });
    check(bench, &skinned, |v| {
        VertexPositionNormalTextureSkinned::new(v.position, v.normal, v.uv[0], v.weights, v.bones)
    });
    skinned.vertex_color_enabled = true;
    check(bench, &skinned, |v| {
        VertexPositionNormalTextureSkinnedColor::new(
            v.position, v.normal, v.uv[0], v.weights, v.bones, v.color,
        )
    });

    let mut pbr = SkinnedPbrEffect::default();
    pbr.pbr =
        effect!(PbrEffect { normal_map: bench.normal_map(), diffuse_color: Vec3::splat(0.8) });
    pbr.bones = pose(0.4);
    check(bench, &pbr.pbr, |v| {
        VertexPositionNormalTangentTexture::new(v.position, v.normal, v.tangent, v.uv[0])
    });
    check(bench, &pbr, |v| {
        VertexPositionNormalTangentTextureSkinned::new(
            v.position, v.normal, v.tangent, v.uv[0], v.weights, v.bones,
        )
    });
}

/// Draws a quad whose colour is `$value` in `$format`, after padding and before the position.
macro_rules! color_in {
    ($device:expr, $format:ident, $type:ty, $value:expr) => {{
        #[derive(Clone, Copy, Pod, Zeroable)]
        #[repr(C)]
        struct Own(u32, $type, [f32; 2]);

        impl Vertex for Own {
            const DECLARATION: VertexDeclaration = VertexDeclaration::new(&[
                VertexElement::new(4 + size_of::<$type>(), Format::Vector2, Usage::Position),
                VertexElement::new(4, Format::$format, Usage::Color(0)),
            ]);
        }
        let quad = CORNERS.map(|(corner, _)| Own(u32::MAX, $value, corner.into()));
        $device.draw_primitives(&common::vertex_colors(), strip(&quad)).unwrap();
        common::pixel($device, 0, 0)
    }};
}

#[test]
fn every_float_format_is_read_and_missing_components_are_0_0_1() {
    let device = &mut *common::device(1, 1);
    let (one, two) = (Color::rgb(51, 0, 0), Color::rgb(51, 102, 0));
    let (three, four) = (Color::rgb(51, 102, 153), Color::rgba(51, 102, 153, 204));
    assert_eq!(color_in!(device, Single, f32, 0.2), one);
    assert_eq!(color_in!(device, Vector2, [f32; 2], [0.2, 0.4]), two);
    assert_eq!(color_in!(device, Vector3, [f32; 3], [0.2, 0.4, 0.6]), three);
    assert_eq!(color_in!(device, Vector4, [f32; 4], [0.2, 0.4, 0.6, 0.8]), four);
    assert_eq!(color_in!(device, NormalizedShort2, [i16; 2], [6553, 13107]), two);
    assert_eq!(color_in!(device, NormalizedShort4, [i16; 4], [6553, 13107, 19660, 26214]), four);
    assert_eq!(color_in!(device, HalfVector2, [u16; 2], [0x3266, 0x3666]), two);
    assert_eq!(color_in!(device, HalfVector4, [u16; 4], [0x3266, 0x3666, 0x38CD, 0x3A66]), four);
}
