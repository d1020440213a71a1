//! The groups and names that graphics debuggers show.

use cna_llgl::ErrorKind::*;
use cna_llgl::*;

use crate::common::names::{labels, open_groups};
use crate::common::{self, assert_refused, full_quad};

#[test]
fn opengl_has_each_name() -> Result<()> {
    let device = &mut *common::extended_device(1, 1);
    let target = RenderTarget2D::new(device, 1, 1, RenderTargetOptions::new())?;
    let (vertices, indices) = (
        VertexBuffer::new(device, &full_quad(0.0, Color::RED))?,
        IndexBuffer::new(device, &[0u16])?,
    );
    let storage = StorageBuffer::new(device, &[0u32])?;
    let shader =
        ShaderEffect::fragment(device, "out vec4 color; void main() { color = vec4(1); }")?;
    let compute = ComputeEffect::new(device, "layout(local_size_x = 1) in; void main() {}")?;
    compute.set_name(device, "compute")?;
    indices.set_name(device, "indices")?;
    shader.set_name(device, "shader %n")?;
    storage.set_name(device, "storage")?;
    target.set_name(device, "target é")?;
    vertices.set_name(device, "vertices")?;
    assert_refused(target.set_name(device, ""), OutOfRange, &["0 bytes"]);
    assert_refused(target.set_name(device, "a\0"), InvalidArgument, &["NUL"]);
    assert_eq!(labels(), ["compute", "indices", "shader %n", "storage", "target é", "vertices"]);
    Ok(())
}

#[test]
fn groups_nest_across_passes_and_hold_the_draws_that_were_made_in_them() -> Result<()> {
    let device = &mut *common::extended_device(1, 1);
    assert_refused(device.pop_debug_group(), InvalidOperation, &["no debug group"]);
    for depth in 1..=31 {
        device.push_debug_group("level")?;
        common::fill(device, 0.0, Color::RED)?;
        assert_eq!(open_groups(), depth);
    }
    assert_refused(device.push_debug_group("level"), OutOfRange, &["31"]);
    device.present()?;
    // Without the groups, these draws would have been merged.
    assert_eq!(device.statistics().draws, 31);
    (0..31).try_for_each(|_| device.pop_debug_group())?;
    assert_eq!(open_groups(), 0);
    Ok(())
}
