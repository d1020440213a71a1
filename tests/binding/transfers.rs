//! Fills, and copies between buffers and textures.

use crate::rig::*;

#[test]
fn a_fill_repeats_a_word_over_its_range_alone() -> Result<()> {
    run(|rig| {
        for mode in MODES {
            let buffer = rig.buffer(BufferUsage::Constant, &[1u32, 2, 3, 4])?;
            rig.submit(mode, |commands| {
                commands.fill_buffer(&buffer, 4..12, 0xDEAD_BEEF)?;
                refused(commands.fill_buffer(&buffer, 2..6, 0), InvalidArgument, "2..6");
                refused(commands.fill_buffer(&buffer, 4..4, 0), InvalidArgument, "4..4");
                refused(commands.fill_buffer(&buffer, 8..20, 0), OutOfRange, "a buffer of 16");
                Ok(())
            })?;
            assert_eq!(rig.contents::<u32>(&buffer)?, [1, 0xDEAD_BEEF, 0xDEAD_BEEF, 4]);
        }
        Ok(())
    })
}

#[test]
fn filled_indices_are_checked() -> Result<()> {
    run(|rig| {
        let (indices, other) = (rig.indices(&[0, 0, 0, 0])?, rig.indices(&[3, 3])?);
        let pixels = rig.render_row(4, |pass| {
            pass.set_pipeline_state(&rig.plot()?)?;
            pass.set_vertex_buffer(&rig.points(&[RED, GREEN, BLUE, RED])?)?;
            pass.set_index_buffer(&indices)?;
            pass.fill_buffer(&indices, 0..4, 0x0002_0001)?;
            pass.fill_buffer(&indices, 4..8, 0x0009_0009)?;
            pass.fill_buffer(&other, 0..4, 0)?;
            refused(pass.draw_indexed(0..4, 0, 0..1), OutOfRange, "index 9");
            pass.draw_indexed(0..2, 0, 0..1)
        })?;
        assert_eq!(pixels, [CLEAR, GREEN, BLUE, CLEAR]);
        rig.submit(CommandBufferMode::Deferred, |commands| {
            refused(commands.fill_buffer(&indices, 0..4, 0), Unsupported, "index buffer");
            Ok(())
        })
    })
}

#[test]
fn every_plain_format_goes_from_a_buffer_to_a_texture_and_back() -> Result<()> {
    run(|rig| {
        let is_srgb = |format: &Format| format!("{format:?}").ends_with("sRGB");
        let plain =
            Format::ALL.iter().filter(|f| !f.is_compressed() && !f.is_depth() && !is_srgb(f));
        for (&format, mode) in plain.zip(MODES.into_iter().cycle()) {
            // No byte reaches 0x70, so no float is NaN and no signed number is the lowest.
            let bytes: Vec<u8> = (1..=6 * format.size_bytes() as u8).collect();
            let texture = rig.create_texture(&flat(format, 3, 2))?;
            let region = texture.descriptor().region(0, 0);
            let source = rig.buffer(BufferUsage::Constant, &bytes)?;
            let copy = rig.buffer(BufferUsage::Storage, &vec![0u8; bytes.len() + 4])?;
            rig.submit(mode, |commands| {
                commands.copy_texture_from_buffer(&texture, &region, &source, 0)?;
                commands.copy_buffer_from_texture(&copy, 4, &texture, &region)
            })?;
            assert_eq!(rig.read::<u8>(&texture, 0, 0)?, bytes, "{format:?}");
            assert_eq!(rig.contents::<u8>(&copy)?, [&[0; 4], &bytes[..]].concat(), "{format:?}");
        }
        Ok(())
    })
}

#[test]
fn a_texel_travels_through_every_type_of_texture() -> Result<()> {
    use TextureType::*;
    run(|rig| {
        for mode in MODES {
            let shapes = [
                (Texture1D, [4, 1, 1], 1),
                (Texture1DArray, [4, 1, 1], 3),
                (Texture2D, [4, 4, 1], 1),
                (Texture2DArray, [4, 4, 1], 3),
                (Texture3D, [4, 4, 4], 1),
                (TextureCube, [4, 4, 1], 6),
                (TextureCubeArray, [4, 4, 1], 12),
            ];
            let mut carried = rig.buffer(BufferUsage::Constant, &[RED, GREEN])?;
            for (shape, extent, layers) in shapes {
                let mut descriptor = TextureDescriptor::new(shape, Format::RGBA8UNorm, extent);
                (descriptor.array_layers, descriptor.mip_levels) = (layers, 2);
                let [first, second] = [0; 2].map(|_| rig.create_texture(&descriptor).unwrap());
                let offset = descriptor.mip_extent(1).map(|side| side - 1);
                let corner =
                    TextureRegion { mip_level: 1, array_layer: layers - 1, offset, extent: [1; 3] };
                let next = rig.buffer(BufferUsage::Constant, &[CLEAR; 2])?;
                rig.submit(mode, |commands| {
                    commands.copy_texture_from_buffer(&first, &corner, &carried, 4)?;
                    commands.copy_texture(&second, &corner, &first, &corner)?;
                    commands.copy_buffer_from_texture(&next, 4, &second, &corner)
                })?;
                let mut texels = rig.read::<Pixel>(&second, 1, layers - 1)?;
                assert_eq!(texels.pop(), Some(GREEN), "{shape:?}");
                assert!(texels.iter().all(|&texel| texel == CLEAR), "{shape:?}");
                carried = next;
            }
            assert_eq!(rig.contents::<Pixel>(&carried)?, [CLEAR, GREEN]);
        }
        Ok(())
    })
}

#[test]
fn copies_that_would_overrun_or_trap_are_refused() -> Result<()> {
    run(|rig| {
        let buffer = rig.buffer(BufferUsage::Storage, &[0u8; 64])?;
        rig.submit(CommandBufferMode::Immediate, |commands| {
            for (format, offset, kind, words) in [
                (Format::RGBA8UNorm, 1, OutOfRange, "64 bytes at offset 1"),
                (Format::R16Float, 1, InvalidArgument, "multiple of 2"),
                (Format::BC1UNorm, 0, Unsupported, "BC1UNorm"),
                (Format::RGBA8UNorm_sRGB, 0, Unsupported, "sRGB"),
                (Format::D32Float, 0, Unsupported, "D32Float"),
            ] {
                let texture = rig.create_texture(&flat(format, 4, 4))?;
                let region = texture.descriptor().region(0, 0);
                refused(
                    commands.copy_buffer_from_texture(&buffer, offset, &texture, &region),
                    kind,
                    words,
                );
                refused(
                    commands.copy_texture_from_buffer(&texture, &region, &buffer, offset),
                    kind,
                    words,
                );
            }
            let (texture, indices) = (rig.row(&[RED])?, rig.indices(&[0, 0])?);
            let region = texture.descriptor().region(0, 0);
            refused(
                commands.copy_buffer_from_texture(&indices, 0, &texture, &region),
                Unsupported,
                "index",
            );
            Ok(())
        })
    })
}

#[test]
fn rows_are_taken_from_a_wider_image() -> Result<()> {
    run(|rig| {
        let texture = rig.create_texture(&flat(Format::R8UNorm, 2, 3))?;
        let (region, image) = (texture.descriptor().region(0, 0), Vec::from_iter(0..15u8));
        rig.write_texture_strided(&texture, &region, &image[3..], 5)?;
        assert_eq!(rig.read::<u8>(&texture, 0, 0)?, [3, 4, 8, 9, 13, 14]);
        refused(
            rig.write_texture_strided(&texture, &region, &image[4..], 5),
            InvalidArgument,
            "12 bytes, not 11",
        );
        refused(
            rig.write_texture_strided(&texture, &region, &image, 1),
            InvalidArgument,
            "1 bytes apart",
        );
        Ok(())
    })
}

#[test]
fn some_levels_are_generated_from_the_first_of_them() -> Result<()> {
    run(|rig| {
        for mode in MODES {
            let mut descriptor = flat(Format::R8UNorm, 8, 8);
            descriptor.mip_levels = 4;
            let texture = rig.create_texture(&descriptor)?;
            rig.write_texture(&texture, &descriptor.region(1, 0), &[40, 200].repeat(8))?;
            rig.submit(mode, |commands| {
                refused(commands.generate_mip_range(&texture, 1..5), OutOfRange, "1..5");
                commands.generate_mip_range(&texture, 1..3)
            })?;
            assert_eq!(
                [0, 2, 3].map(|level| rig.read::<u8>(&texture, level, 0).unwrap()[0]),
                [0, 120, 0]
            );
        }
        Ok(())
    })
}
