//! Debug names and groups, and objects' getters.

use crate::names::{labels, open_groups};
use crate::rig::*;

#[test]
fn opengl_has_each_name() -> Result<()> {
    run(|rig| {
        let (buffer, texture, sampler) = (rig.points(&[RED])?, rig.row(&[RED])?, rig.nearest()?);
        let (array, target) =
            (rig.create_buffer_array(&[&buffer])?, rig.target(&[&texture], None)?);
        let (shader, pipeline) = (rig.shader(ShaderType::Vertex, COVER)?, rig.plot()?);
        let longest = "z".repeat(255);
        array.set_debug_name("array")?;
        buffer.set_debug_name("buffer %s")?;
        pipeline.set_debug_name("pipeline")?;
        sampler.set_debug_name("sampler")?;
        shader.set_debug_name("shader")?;
        target.set_debug_name("target é")?;
        texture.set_debug_name(&longest)?;
        refused(texture.set_debug_name(&"z".repeat(256)), OutOfRange, "256 bytes");
        refused(pipeline.set_debug_name("a\0b"), InvalidArgument, "NUL");
        let mut found = labels();
        // LLGL gives a vertex buffer's name to its vertex array too.
        found.dedup();
        assert_eq!(
            found,
            ["array", "buffer %s", "pipeline", "sampler", "shader", "target é", &longest]
        );
        Ok(())
    })
}

#[test]
fn groups_nest_up_to_the_limit_and_end_with_their_buffer() -> Result<()> {
    run(|rig| {
        let [immediate, deferred] = MODES.map(|mode| rig.create_command_buffer(mode).unwrap());
        for commands in [&immediate, &deferred] {
            commands.begin()?;
            refused(commands.pop_debug_group(), InvalidOperation, "no debug group");
            (0..31).try_for_each(|_| commands.push_debug_group("frame"))?;
            refused(commands.push_debug_group("frame"), OutOfRange, "limit of 31");
        }
        immediate.end()?;
        refused(deferred.end(), InvalidOperation, "pop the debug groups");
        (0..31).try_for_each(|_| deferred.pop_debug_group())?;
        deferred.end()?;
        rig.command_queue().submit(&deferred)?;
        assert_eq!(open_groups(), 31);
        drop(immediate);
        assert_eq!(open_groups(), 0);
        Ok(())
    })
}

#[test]
fn resources_give_opengls_names_for_them() -> Result<()> {
    run(|rig| {
        let names = |resources: [Resource; 2]| {
            resources.each_ref().map(|each| each.native_handle().unwrap())
        };
        let pairs = [
            names([0; 2].map(|_| (&rig.indices(&[0]).unwrap()).into())),
            names([0; 2].map(|_| (&rig.row(&[RED]).unwrap()).into())),
            names([0; 2].map(|_| (&rig.nearest().unwrap()).into())),
        ];
        assert!(pairs.iter().all(|[first, second]| first != second), "{pairs:?}");
        Ok(())
    })
}

#[test]
fn a_swap_chain_describes_its_buffers() -> Result<()> {
    run(|Rig { swap_chain, .. }| {
        assert!(swap_chain.is_presentable());
        assert_eq!((swap_chain.current_swap_index(), swap_chain.num_swap_buffers()), (0, 1));
        assert_eq!(swap_chain.color_format(), Some(Format::RGBA8UNorm));
        assert_eq!(swap_chain.depth_stencil_format(), Some(Format::D24UNormS8UInt));
        Ok(())
    })
}
