//! What buffers hold.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::rig::*;

fn mappable(rig: &Rig, usage: BufferUsage, data: &[u8]) -> Result<Buffer> {
    let mut descriptor = BufferDescriptor::new(usage, data.len());
    descriptor.cpu_access = true;
    rig.create_buffer(&descriptor, Some(data))
}

#[test]
fn a_buffer_starts_as_zeros_and_keeps_what_is_written() -> Result<()> {
    run(|rig| {
        let buffer = rig.create_buffer(&BufferDescriptor::new(BufferUsage::Constant, 5), None)?;
        rig.write_buffer(&buffer, 1, &[7, 8, 9])?;
        rig.write_buffer(&buffer, 5, &[])?;
        assert_eq!(rig.contents::<u8>(&buffer)?, [0, 7, 8, 9, 0]);
        Ok(())
    })
}

#[test]
fn updates_and_copies_happen_in_order() -> Result<()> {
    run(|rig| {
        for mode in MODES {
            let source = rig.buffer(BufferUsage::Constant, &[1u8, 2, 3, 4])?;
            let copy = rig.buffer(BufferUsage::Storage, &[0u8; 6])?;
            rig.submit(mode, |commands| {
                commands.copy_buffer(&copy, 0, &source, 1..3)?;
                commands.update_buffer(&source, 1, &[9])?;
                commands.copy_buffer(&copy, 2, &source, 1..3)?;
                commands.copy_buffer(&copy, 4, &copy, 0..2)
            })?;
            assert_eq!(rig.contents::<u8>(&copy)?, [2, 3, 9, 3, 2, 3]);
        }
        Ok(())
    })
}

#[test]
fn bad_sizes_and_formats_are_refused() -> Result<()> {
    run(|rig| {
        let create = |usage, size| rig.create_buffer(&BufferDescriptor::new(usage, size), None);
        refused(create(BufferUsage::Constant, 0), OutOfRange, "0 bytes");
        refused(create(BufferUsage::Constant, usize::MAX), OutOfRange, "1 to 1073741824");
        refused(create(BufferUsage::Index(Format::R8UInt), 4), InvalidArgument, "not R8UInt");
        refused(create(BufferUsage::Index(Format::R32UInt), 6), InvalidArgument, "6 bytes");
        let short =
            rig.create_buffer(&BufferDescriptor::new(BufferUsage::Constant, 4096), Some(&[1]));
        refused(short, InvalidArgument, "has 1 bytes, but the buffer has 4096");

        let vertices = |change: fn(&mut VertexFormat)| {
            let mut format = stream(0, Format::R32Float, 0);
            change(&mut format);
            create(BufferUsage::Vertex(format), 4)
        };
        refused(vertices(|f| f.attributes.clear()), InvalidArgument, "needs an attribute");
        refused(vertices(|f| f.stride_bytes = 0), OutOfRange, "stride of 0");
        refused(vertices(|f| f.attributes[0].location = 16), OutOfRange, "location 16");
        refused(vertices(|f| f.attributes[0].offset_bytes = u32::MAX), OutOfRange, "offset");
        refused(vertices(|f| f.attributes[0].format = Format::BC1UNorm), InvalidArgument, "BC1");
        refused(vertices(|f| f.attributes.push(f.attributes[0])), InvalidArgument, "twice");

        let (points, constants) = (rig.points(&[RED])?, create(BufferUsage::Constant, 4)?);
        refused(rig.create_buffer_array(&[]), InvalidArgument, "needs a buffer");
        refused(rig.create_buffer_array(&[&points, &constants]), InvalidArgument, "buffer 1");
        refused(rig.create_buffer_array(&[&points, &points]), InvalidArgument, "location 0");
        Ok(())
    })
}

#[test]
fn ranges_past_the_end_are_refused_and_change_nothing() -> Result<()> {
    run(|rig| {
        let buffer = mappable(rig, BufferUsage::Constant, &[1, 2, 3, 4])?;
        let indices = rig.indices(&[0, 0])?;
        refused(rig.write_buffer(&buffer, 3, &[0, 0]), OutOfRange, "buffer of 4");
        refused(rig.write_buffer(&buffer, usize::MAX, &[0, 0]), OutOfRange, "buffer of 4");
        refused(rig.read_buffer(&buffer, 0, &mut [0; 5]), OutOfRange, "5 bytes");
        refused(rig.map_buffer(&buffer, 2..5, |_| ()), OutOfRange, "buffer of 4");
        refused(rig.map_buffer(&buffer, 2..2, |_| ()), OutOfRange, "empty");
        refused(rig.map_buffer(&indices, 0..2, |_| ()), InvalidOperation, "cpu_access");
        rig.submit(MODES[1], |commands| {
            refused(commands.update_buffer(&buffer, 4, &[0]), OutOfRange, "buffer of 4");
            refused(commands.update_buffer(&indices, 0, &[9, 9]), Unsupported, "index buffer");
            refused(commands.copy_buffer(&buffer, 3, &indices, 0..2), OutOfRange, "at offset 3");
            refused(commands.copy_buffer(&buffer, 1, &buffer, 0..2), InvalidArgument, "overlap");
            refused(commands.copy_buffer(&indices, 0, &buffer, 0..2), Unsupported, "index buffer");
            Ok(())
        })?;
        assert_eq!(rig.contents::<u8>(&buffer)?, [1, 2, 3, 4]);
        Ok(())
    })
}

#[test]
fn a_mapping_reads_and_writes_and_shuts_everything_else_out() -> Result<()> {
    run(|rig| {
        let buffer = mappable(rig, BufferUsage::Constant, &[1, 2, 3, 4])?;
        rig.submit(MODES[0], |commands| {
            rig.map_buffer(&buffer, 1..3, |bytes| {
                bytes.swap(0, 1);
                refused(rig.map_buffer(&buffer, 1..3, |_| ()), InvalidOperation, "mapped");
                refused(rig.write_buffer(&buffer, 1, &[9]), InvalidOperation, "mapped");
                refused(commands.update_buffer(&buffer, 1, &[9]), InvalidOperation, "mapped");
            })
        })?;
        assert_eq!(rig.contents::<u8>(&buffer)?, [1, 3, 2, 4]);
        Ok(())
    })
}

#[test]
fn indices_written_through_a_mapping_are_checked_even_after_a_panic() -> Result<()> {
    run(|rig| {
        let indices = mappable(rig, BufferUsage::Index(Format::R16UInt), &[0, 0])?;
        let write_and_panic = || {
            rig.map_buffer(&indices, 0..2, |bytes| {
                bytes.copy_from_slice(&900u16.to_ne_bytes());
                std::panic::resume_unwind(Box::new(()))
            })
        };
        assert!(catch_unwind(AssertUnwindSafe(write_and_panic)).is_err());
        let drawn = rig.render_row(4, |pass| {
            pass.set_pipeline_state(&rig.plot()?)?;
            pass.set_vertex_buffer(&rig.points(&[RED])?)?;
            pass.set_index_buffer(&indices)?;
            pass.draw_indexed(0..1, 0, 0..1)
        });
        refused(drawn, OutOfRange, "index 900");
        Ok(())
    })
}

#[test]
fn an_index_buffer_tells_the_bounds_of_its_values() -> Result<()> {
    run(|rig| {
        let indices = rig.indices(&[7, u16::MAX, 3, 9])?;
        let bounds = [0..4, 0..3, 1..2, 2..2, 0..5].map(|range| indices.index_bounds(range));
        assert_eq!(bounds, [Some((3, 9)), Some((3, 7)), None, None, None]);
        rig.write_buffer(&indices, 6, &1u16.to_ne_bytes())?;
        assert_eq!(indices.index_bounds(0..4), Some((1, 7)));
        assert_eq!(rig.points(&[RED])?.index_bounds(0..1), None);
        Ok(())
    })
}
