//! Automatic instancing: merges consecutive draws that differ only in their placement.

use std::rc::Rc;

use super::GraphicsDevice;
use super::caches::pair;
use super::pooled_draws::with_stream;
use crate::driver::Draw;
use crate::error::Result;
use crate::graphics::backlog::{BufferKind, Merge};
use crate::graphics::geometry::{Layout, MeshKey};
use crate::graphics::{Apply, Parameters, Placement, Primitives, Program};

/// The first draws of a run are not instanced, which is cheaper than switching to instancing and back.
pub(super) const SINGLE_DRAWS: u32 = 3;

const PLACEMENTS: BufferKind = BufferKind::Vertices(Layout::of::<Placement>());

/// The last draw, if it was instanced. Any other draw or a state change ends the run.
pub(super) struct InstanceRun {
    mesh: MeshKey,
    program: Rc<Program>,
    /// The backlog's version after that draw.
    version: u64,
}

impl GraphicsDevice {
    /// Counts repeats of a stock effect's draw. Returns whether this one should be instanced.
    #[inline(always)]
    pub(super) fn is_repeated(&mut self, draw: &Draw, may_repeat: bool) -> Result<bool> {
        let may_repeat = may_repeat && self.backlog.follows_draw();
        let earlier = match &mut self.begin_pass()?.repeated {
            Some((last, count)) if may_repeat && last == draw => {
                *count = SINGLE_DRAWS.min(*count + 1);
                *count
            }
            other => other.insert((draw.clone(), 0)).1,
        };
        Ok(earlier == SINGLE_DRAWS)
    }

    pub(super) fn draw_instance(
        &mut self,
        program: &Program,
        placement: &Placement,
        primitives: &Primitives<'_>,
        draw: Draw,
    ) -> Result<()> {
        self.set_placement(program, None)?;
        let (ring, first) = self.backlog.stream(PLACEMENTS, bytemuck::bytes_of(placement), 1)?;
        let vertices = self.buffer_array(match primitives.pooled() {
            Some(mesh) => with_stream(mesh.arena(), ring),
            None => pair(draw.vertices, ring),
        })?;
        self.backlog.draw(Draw { vertices, instances: first..first + 1, ..draw }, Merge::Instances)
    }

    /// Starts a run, so that an identical next draw can skip the validation that this one has passed.
    pub(super) fn start_run(
        &mut self,
        effect: &dyn Apply,
        primitives: &Primitives<'_>,
        program: Rc<Program>,
    ) {
        let mesh = primitives.mesh_key().filter(|_| effect.placement_alone(&program).is_some());
        self.instance_run =
            mesh.map(|mesh| InstanceRun { mesh, program, version: self.backlog.version() });
    }

    /// The fast path: appends the draw to the run as one more instance, and returns whether it could.
    #[inline(always)]
    pub(super) fn continue_run(&mut self, effect: &dyn Apply, primitives: &Primitives<'_>) -> bool {
        if let Some(InstanceRun { mesh, program, version }) = &self.instance_run
            && *version == self.backlog.version()
            && primitives.mesh_key().as_ref() == Some(mesh)
            && let Some(placement) = &effect.placement_alone(program)
        {
            return placement.is_finite()
                && self.backlog.add_instance(PLACEMENTS, bytemuck::bytes_of(placement));
        }
        false
    }

    /// Sets the placement uniforms. With `None`, the program reads the placement from instance attributes.
    pub(super) fn set_placement(
        &mut self,
        program: &Program,
        placement: Option<&Placement>,
    ) -> Result<()> {
        let mut parameters = Parameters { device: self, program, placement: &mut None };
        let mut set = |index: Option<usize>, words: &[u32]| {
            index.map_or(Ok(()), |index| parameters.set_uniform(index, words))
        };
        let [world, paint, instanced] = program.placement_uniforms;
        if let Some(placement) = placement {
            set(world, bytemuck::cast_ref::<_, [u32; 16]>(&placement.world))?;
            set(paint, bytemuck::cast_ref::<_, [u32; 4]>(&placement.paint))?;
        }
        set(instanced, &[f32::from(placement.is_none()).to_bits()])
    }
}
