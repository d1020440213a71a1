//! Pipeline caches.

use crate::rig::*;

fn drawn(rig: &Rig, red: f32, cache: &PipelineCache) -> Result<Pixel> {
    let vertex = rig.shader(ShaderType::Vertex, COVER)?;
    let body = format!("out vec4 pixel; void main() {{ pixel = vec4({red}, 0, 0, 1); }}");
    let fragment = rig.shader(ShaderType::Fragment, &body)?;
    let mut descriptor = GraphicsPipelineDescriptor::new(&vertex, Some(&fragment));
    descriptor.pipeline_cache = Some(cache);
    let pixels = rig.render_row(1, |pass| {
        pass.set_pipeline_state(&rig.create_graphics_pipeline_state(&descriptor)?)?;
        pass.draw(0..3, 0..1)
    })?;
    Ok(pixels[0])
}

#[test]
fn a_blob_brings_its_program_back() -> Result<()> {
    run(|rig| {
        if !rig.rendering_caps()?.features.has_pipeline_caching {
            assert!(std::env::var_os("MESA_SHADER_CACHE_DISABLE").is_some(), "Mesa has no cache");
            refused(rig.create_pipeline_cache(), Unsupported, "no pipeline caching");
            return Ok(());
        }
        let cache = rig.create_pipeline_cache()?;
        assert!(cache.blob().is_empty());
        assert_eq!([drawn(rig, 1.0, &cache)?, drawn(rig, 1.0, &cache)?], [RED; 2]);
        refused(drawn(rig, 0.0, &cache), InvalidArgument, "other shaders");
        let blob = cache.blob();
        // SAFETY: a blob that is cut short is refused. The whole one is unchanged, and its program
        // has the interface of the other shaders, so that it can show which of the two runs.
        unsafe {
            for length in [1, 12, blob.len() - 1] {
                refused(
                    rig.create_pipeline_cache_from_blob(&blob[..length]),
                    InvalidArgument,
                    "whole blob",
                );
            }
            assert_eq!(drawn(rig, 0.0, &rig.create_pipeline_cache_from_blob(&blob)?)?, RED);
        }

        let shader =
            rig.shader(ShaderType::Compute, "layout(local_size_y = 3) in; void main() {}")?;
        let cache = rig.create_pipeline_cache()?;
        for _ in 0..2 {
            // SAFETY: the shader has no storage.
            let pipeline =
                unsafe { rig.create_compute_pipeline_state_with_cache(&shader, None, &cache) }?;
            assert_eq!(pipeline.reflection().work_group_size, [1, 3, 1]);
            assert!(cache.blob().len() > 12);
        }
        Ok(())
    })
}
