//! `ComputeEffect`.

use cna_llgl::ErrorKind::*;
use cna_llgl::glam::{Vec2, Vec3, Vec4, uvec3, vec4};
use cna_llgl::*;

use crate::common::{self, assert_refused, full_quad, vertex_colors};

fn effect(device: &mut GraphicsDevice, body: &str) -> ComputeEffect {
    ComputeEffect::new(device, &format!("layout(local_size_x = 1) in;\n{body}")).unwrap()
}

fn once(device: &mut GraphicsDevice, effect: &ComputeEffect) -> Result<()> {
    device.dispatch(effect, [1, 1, 1])
}

#[test]
fn every_kind_of_parameter_arrives() -> Result<()> {
    let device = &mut *common::extended_device(1, 1);
    let source = "\u{FEFF}#version 430\r\n#extension GL_ARB_shading_language_420pack : enable\r
        #define AT(array, i) (array)[i]
        layout(local_size_x = 2, local_size_y = 3) in; // größe
        struct Item { vec3 place; float mass; };
        layout(std430, binding = 5) readonly buffer Items { Item items[]; };
        layout(std430, binding = 5) buffer Out { uint count; vec4 sums[]; } result;
        layout(std430) buffer Unused { int nothing; };
        uniform Tuning { float scale; };
        uniform vec2 shifts[2];
        uniform sampler2D colors;
        shared float masses[6];
        void main() {
            uint i = gl_LocalInvocationIndex, twice = 1u;
            twice <<= 1u;
            masses[i] = AT(items, i).mass;
            barrier();
            result.sums[i] = vec4(items[i].place[1] * scale, masses[5u - i], shifts[i % twice].y, texture(colors, vec2(0.5e0)).g);
            atomicAdd(result.count, 1u);
        }";
    let effect = ComputeEffect::new(device, source)?;
    let items: Vec<Vec4> = (0..6u8).map(|i| vec4(0.0, i.into(), 0.0, (10 * i).into())).collect();
    let (items, out) =
        (StorageBuffer::new(device, &items)?, StorageBuffer::<Vec4>::empty(device, 7)?);
    effect.set_buffer("Items", &items)?;
    effect.set_buffer("Out", &out)?;
    effect.set_buffer("Unused", &out)?;
    effect.set("scale", 3.0)?;
    effect.set("shifts", &[Vec2::splat(7.0), Vec2::splat(8.0)])?;
    effect.set_texture(
        "colors",
        &common::solid(device, Color::YELLOW),
        SamplerState::LINEAR_WRAP,
    )?;
    assert_eq!(
        (effect.work_group_size(), effect.groups_for([5, 3, 0])),
        (uvec3(2, 3, 1), uvec3(3, 1, 0))
    );
    once(device, &effect)?;
    let out = out.data(device)?;
    assert_eq!(out[0].x.to_bits(), 6);
    let expected =
        (0..6u8).map(f32::from).map(|i| vec4(3.0 * i, 50.0 - 10.0 * i, 7.0 + i % 2.0, 1.0));
    assert_eq!(out[1..], Vec::from_iter(expected));
    Ok(())
}

#[test]
fn draws_dispatches_and_writes_take_effect_in_call_order() -> Result<()> {
    let device = &mut *common::extended_device(3, 1);
    let paint = effect(
        device,
        "struct Corner { float x, y, z; uint color; };
        layout(std430) buffer Corners { Corner corners[]; }; uniform uint more;
        void main() { corners[gl_WorkGroupID.x].color |= more; }",
    );
    let quad = VertexBuffer::new(device, &full_quad(0.0, Color::RED))?;
    paint.set_buffer("Corners", &quad)?;
    paint.set("more", 0xFF00u32)?;
    let draw = |device: &mut GraphicsDevice, column| {
        device.set_viewport(Viewport::new(column, 0, 1, 1))?;
        device
            .draw_primitives(&vertex_colors(), Primitives::new(PrimitiveType::TriangleStrip, &quad))
    };
    draw(device, 0)?;
    device.dispatch(&paint, [4, 1, 1])?;
    draw(device, 1)?;
    // This write is deferred, like the draw that reads the buffer.
    quad.set_data(device, 0, &full_quad(0.0, Color::BLUE))?;
    device.dispatch(&paint, [4, 1, 1])?;
    draw(device, 2)?;
    assert_eq!(device.back_buffer_data()?, [Color::RED, Color::YELLOW, Color::CYAN]);
    Ok(())
}

#[test]
fn an_image_is_drawn_into_changed_and_then_sampled() -> Result<()> {
    let device = &mut *common::extended_device(2, 1);
    let swap = effect(
        device,
        "layout(rgba8) uniform image2D picture; layout(r32f) uniform writeonly image3D volume;
        void main() {
            ivec2 at = ivec2(gl_WorkGroupID);
            imageStore(picture, at, imageLoad(picture, at).bgra);
            imageStore(volume, ivec3(0, 0, at.x + 1), vec4(2.5));
        }",
    );
    let target = RenderTarget2D::new(device, 2, 1, RenderTargetOptions::new())?;
    let volume = Texture3D::empty(
        device,
        1,
        1,
        3,
        TextureOptions::new().with_format(SurfaceFormat::Single),
    )?;
    swap.set_image("picture", &target)?;
    swap.set_image("volume", &volume)?;
    device.set_render_target(&target)?;
    common::fill(device, 0.0, Color::RED)?;
    assert_refused(once(device, &swap), InvalidOperation, &["while it is bound"]);
    device.set_back_buffer()?;
    once(device, &swap)?;
    common::draw_sprite(device, SpriteOptions::new(), &target, Vec2::ZERO)?;
    assert_eq!(device.back_buffer_data()?, [Color::BLUE, Color::RED]);
    assert_eq!(volume.data::<f32>(device)?, [0.0, 2.5, 0.0]);
    Ok(())
}

#[test]
fn a_write_past_the_end_is_dropped_and_a_read_is_clamped() -> Result<()> {
    let device = &mut *common::extended_device(1, 1);
    let wild = effect(
        device,
        "layout(std430) buffer Data { int pair[2]; int rest[]; }; shared int few[3]; uniform int far;
        void main() { few[2] = 4; few[far] = 5; pair[0] = few[far]; pair[far] = 5; rest[-far] = 6; }",
    );
    let data = StorageBuffer::<i32>::empty(device, 5)?;
    wild.set_buffer("Data", &data)?;
    wild.set("far", 1 << 28)?;
    once(device, &wild)?;
    assert_eq!(data.data(device)?, [4, 0, 0, 0, 0]);
    Ok(())
}

#[test]
fn mistakes_are_named_and_change_nothing() -> Result<()> {
    let device = &mut *common::extended_device(1, 1);
    let mut compiled =
        |body: &str| ComputeEffect::new(device, &format!("layout(local_size_x = 1) in;\n\n{body}"));
    assert_refused(compiled("void main() { oops; }"), Shader, &["compute shader, line 3", "oops"]);
    assert_refused(
        compiled("buffer B { int n; } b[2]; void main() { b[1].n = 1; }"),
        Unsupported,
        &["arrays of storage"],
    );
    assert_refused(
        compiled(
            "layout(r32i) uniform iimage2D i; void main() { imageStore(i, ivec2(0), ivec4(1)); }",
        ),
        Unsupported,
        &["`i`", "image2D"],
    );
    assert_refused(ComputeEffect::new(device, "void main() {}"), Shader, &["do not link"]);
    assert_refused(StorageBuffer::<u32>::empty(device, 0), OutOfRange, &["0 items"]);
    assert_refused(StorageBuffer::<u64>::empty(device, u32::MAX), OutOfRange, &["1 GiB"]);
    assert_refused(StorageBuffer::new(device, &[()]), InvalidArgument, &["no size"]);

    let body = "layout(std430) buffer Places { vec3 places[]; }; layout(rgba16f) uniform image2D image; uniform sampler2D map;
        void main() { places[0] = imageLoad(image, ivec2(0)).xyz + texture(map, vec2(0)).xyz; }";
    let (effect, white) = (effect(device, body), device.white_texture().clone());
    let tight = StorageBuffer::new(device, &[Vec3::ZERO; 4])?;
    assert_refused(effect.set_buffer("Places", &tight), InvalidArgument, &["16 bytes", "have 12"]);
    assert_refused(effect.set_buffer("places", &tight), InvalidArgument, &["[\"Places\"]"]);
    assert_refused(
        effect.set_buffer("Places", &StorageBuffer::new(device, &[0f32; 2])?),
        OutOfRange,
        &["12 bytes", "has 8"],
    );
    assert_refused(effect.set_image("image", &white), InvalidArgument, &["rgba16f", "Color"]);
    assert_refused(effect.set_image("map", &white), InvalidArgument, &["set_texture"]);
    assert_refused(effect.set_image("picture", &white), InvalidArgument, &["\"image\""]);
    assert_refused(
        effect.set_texture("image", &white, SamplerState::POINT_CLAMP),
        InvalidArgument,
        &["set_image"],
    );
    assert_refused(effect.set("speed", 1.0), InvalidArgument, &["speed"]);
    let mut of = |format| Texture2D::empty(device, 4, 4, TextureOptions::new().with_format(format));
    assert_refused(
        effect.set_image("image", &of(SurfaceFormat::Bgr565)?),
        Unsupported,
        &["Bgr565"],
    );
    let half = of(SurfaceFormat::HalfVector4)?;

    assert_refused(once(device, &effect), InvalidOperation, &["buffer `Places`"]);
    let places = StorageBuffer::new(device, &[0f32; 4])?;
    effect.set_buffer("Places", &places)?;
    effect.set_texture("map", &white, SamplerState::POINT_CLAMP)?;
    assert_refused(once(device, &effect), InvalidOperation, &["image `image`"]);
    effect.set_image("image", &half)?;
    assert_refused(device.dispatch(&effect, [1, 65536, 1]), OutOfRange, &["65536", "65535"]);
    assert_eq!(places.data(device)?, [0.0; 4]);
    once(device, &effect)?;
    assert_eq!(places.data(device)?, [1.0, 1.0, 1.0, 0.0]);
    Ok(())
}

#[test]
fn a_reload_keeps_the_parameters_and_a_drop_frees_all() -> Result<()> {
    let device = &mut *common::extended_device(1, 1);
    let source = |sign| {
        format!(
            "#version 310 es\nlayout(local_size_x = 1) in; layout(std430) buffer N {{ int n; }}; uniform int by; void main() {{ n {sign}= by; }}"
        )
    };
    device.present()?;
    let before = device.statistics().live_resources;
    let (effect, number) =
        (ComputeEffect::new(device, &source('+'))?, StorageBuffer::new(device, &[2])?);
    effect.set_buffer("N", &number)?;
    effect.set("by", 3)?;
    assert_refused(effect.reload(device, &source('?')), Shader, &["line 2"]);
    once(device, &effect)?;
    effect.reload(device, &source('*'))?;
    once(device, &effect)?;
    assert_eq!(number.data(device)?, [15]);
    drop((effect, number));
    device.present()?;
    assert_eq!(device.statistics().live_resources, before);
    Ok(())
}

#[test]
fn the_null_renderer_takes_it_all() -> Result<()> {
    let _lock = common::lock();
    let options =
        DeviceOptions::new(1, 1).with_profile(Profile::Extended).with_renderer(Renderer::Null);
    let device = &mut common::off_screen(options)?;
    let (effect, numbers) =
        (effect(device, "void main() {}"), StorageBuffer::new(device, &[7u32])?);
    effect.set_buffer("Any", &numbers)?;
    device.dispatch(&effect, effect.groups_for([9, 1, 1]))?;
    assert_eq!(numbers.read_back(device, 0..1)?.poll(device)?, Some(vec![0]));
    Ok(())
}

#[test]
fn the_largest_buffer_is_reached_to_its_end_and_a_larger_one_is_refused() -> Result<()> {
    let device = &mut *common::extended_device(1, 1);
    let limit = device.max_storage_buffer_bytes();
    let count = (limit / 16) as u32;
    let last = effect(
        device,
        "layout(std430) buffer B { uvec4 d[]; }; void main() { d[d.length() - 1].x = d.length(); }",
    );
    let largest = StorageBuffer::<[u32; 4]>::empty(device, count)?;
    last.set_buffer("B", &largest)?;
    once(device, &last)?;
    assert_eq!(largest.read_back(device, count - 1..count)?.wait(device)?, [[count, 0, 0, 0]]);

    let refused = StorageBuffer::<[u32; 4]>::empty(device, count + 1);
    if limit == 1 << 30 {
        assert_refused(refused, OutOfRange, &["1 GiB"]);
        return Ok(());
    }
    let words = [&(limit + 16).to_string()[..], &limit.to_string()];
    assert_refused(refused, OutOfRange, &words);
    let vertices = VertexBuffer::<VertexPositionColor>::empty(device, count + 1)?;
    assert_refused(last.set_buffer("B", &vertices), OutOfRange, &words);
    Ok(())
}
