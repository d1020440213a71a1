//! Reading back without waiting.

use cna_llgl::ErrorKind::*;
use cna_llgl::*;

use crate::common::{self, assert_refused, full_quad};

/// Polls until the data arrives, which must need no other call.
fn polled<T: bytemuck::Pod>(device: &mut GraphicsDevice, read: &Readback<T>) -> Vec<T> {
    let start = std::time::Instant::now();
    loop {
        match read.poll(device).unwrap() {
            Some(items) => return items,
            None => assert!(start.elapsed().as_secs() < 60, "the data never came"),
        }
    }
}

#[test]
fn each_read_has_what_its_source_held_when_it_began() -> Result<()> {
    let device = &mut *common::extended_device(1, 1);
    let target = RenderTarget2D::new(device, 3, 2, RenderTargetOptions::new().with_samples(4))?;
    let mut reads = Vec::new();
    for color in [Color::RED, Color::BLUE] {
        device.set_render_target(&target)?;
        device.set_viewport(Viewport::new(2, 1, 1, 1))?;
        common::fill(device, 0.0, color)?;
        device.set_back_buffer()?;
        reads.push(target.read_back::<Color>(device, 0, Rectangle::new(1, 1, 2, 1))?);
    }
    let (numbers, quad) = (StorageBuffer::new(device, &[1u8, 2, 3])?, full_quad(0.0, Color::RED));
    let read = numbers.read_back(device, 1..3)?;
    numbers.set_data(device, 1, &[9])?;
    let corner = VertexBuffer::new(device, &quad)?.read_back(device, 3..4)?;
    drop((target, numbers));
    device.present()?;
    assert_eq!(polled(device, &reads[1]), [Color::BLACK, Color::BLUE]);
    assert_eq!(reads[0].wait(device)?, [Color::BLACK, Color::RED]);
    assert_eq!([polled(device, &read), read.wait(device)?], [[2, 3]; 2]);
    assert_eq!(polled(device, &corner), quad[3..]);
    Ok(())
}

#[test]
fn rows_of_any_length_and_every_format_of_a_target_arrive() -> Result<()> {
    use SurfaceFormat::*;
    let device = &mut *common::extended_device(1, 1);
    let sizes = [
        (Red8, 1),
        (HalfSingle, 2),
        (Color, 4),
        (Rg32, 4),
        (Single, 4),
        (HalfVector2, 4),
        (Rgba64, 8),
        (Vector2, 8),
        (HalfVector4, 8),
        (Vector4, 16),
    ];
    for (format, size) in sizes {
        let texture = Texture2D::empty(
            device,
            6,
            4,
            TextureOptions::new().with_format(format).with_mipmaps(true),
        )?;
        let bytes = Vec::from_iter(1..=6u8 * size);
        texture.set_region(device, 1, None, &bytes)?;
        let read = texture.read_back::<u8>(device, 1, None)?;
        assert_eq!(polled(device, &read), bytes, "{format:?}");
    }
    Ok(())
}

#[test]
fn what_cannot_be_read_is_refused() -> Result<()> {
    let mut first = common::extended_device(1, 1);
    let device = &mut *first;
    let target = RenderTarget2D::new(
        device,
        1,
        1,
        RenderTargetOptions::new().with_depth_format(DepthFormat::Depth24),
    )?;
    assert_refused(
        target.depth_texture(device)?.read_back::<f32>(device, 0, None),
        Unsupported,
        &["depth"],
    );
    assert_refused(target.read_back::<u64>(device, 0, None), InvalidArgument, &["items of 8"]);
    assert_refused(target.read_back::<u8>(device, 1, None), OutOfRange, &["level 1"]);
    let srgb = Texture2D::empty(
        device,
        1,
        1,
        TextureOptions::new().with_format(SurfaceFormat::ColorSrgb),
    )?;
    assert_refused(srgb.read_back::<u8>(device, 0, None), Unsupported, &["ColorSrgb"]);
    let numbers = StorageBuffer::new(device, &[1u32])?;
    assert_refused(numbers.read_back(device, 0..2), OutOfRange, &["0..2", "1"]);
    let read = numbers.read_back(device, 0..1)?;
    device.set_render_target(&target)?;
    assert_refused(target.read_back::<u8>(device, 0, None), InvalidOperation, &["bound"]);
    drop(first);
    assert_refused(read.poll(&mut common::extended_device(1, 1)), WrongDevice, &["readback"]);
    Ok(())
}

/// Only with `MAP_READ_BIT` does Mesa put the buffer where the CPU can read it without a copy that waits for the
/// GPU.
#[test]
fn the_copy_is_in_a_buffer_that_is_made_for_reading() -> Result<()> {
    const MAP_READ_BIT: i32 = 1;
    let device = &mut *common::extended_device(1, 1);
    let _read = StorageBuffer::<u8>::empty(device, 1000)?.read_back(device, 0..777)?;
    let flags = crate::opengl::storage_flags(device, 777);
    assert_eq!(Vec::from_iter(flags.iter().map(|flags| flags & MAP_READ_BIT)), [MAP_READ_BIT]);
    Ok(())
}
