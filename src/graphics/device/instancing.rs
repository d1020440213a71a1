//! Turns draws that differ only in their placement into instances.

use std::rc::Rc;

use super::GraphicsDevice;
use super::caches::pair;
use super::pooled_draws::with_stream;
use crate::driver::Draw;
use crate::error::Result;
use crate::graphics::backlog::{BufferKind, Merge};
use crate::graphics::geometry::{Layout, MeshName};
use crate::graphics::{Apply, Parameters, Placement, Primitives, Program};

/// This many draws of a row go singly, which costs less than changing to instances and back.
pub(super) const SINGLE_DRAWS: u32 = 3;

const PLACEMENTS: BufferKind = BufferKind::Vertices(Layout::of::<Placement>());

/// The last draw, if it was an instance. Any other draw ends it, and so does a change of state.
pub(super) struct InstanceRun {
    mesh: MeshName,
    program: Rc<Program>,
    /// The backlog's, after that draw.
    version: u64,
}

impl GraphicsDevice {
    /// Counts a draw of a stock effect. Returns whether it is to be an instance.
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

    /// Lets the next draw skip the checks that this instance has passed, if it is of the same.
    pub(super) fn start_run(
        &mut self,
        effect: &dyn Apply,
        primitives: &Primitives<'_>,
        program: Rc<Program>,
    ) {
        let mesh = primitives.name().filter(|_| effect.placement_alone(&program).is_some());
        self.instance_run =
            mesh.map(|mesh| InstanceRun { mesh, program, version: self.backlog.version() });
    }

    /// Returns whether the draw has been added to the run, as one more instance.
    #[inline(always)]
    pub(super) fn continue_run(&mut self, effect: &dyn Apply, primitives: &Primitives<'_>) -> bool {
        if let Some(InstanceRun { mesh, program, version }) = &self.instance_run
            && *version == self.backlog.version()
            && primitives.name().as_ref() == Some(mesh)
            && let Some(placement) = &effect.placement_alone(program)
        {
            return placement.is_finite()
                && self.backlog.add_instance(PLACEMENTS, bytemuck::bytes_of(placement));
        }
        false
    }

    /// With `None`, the program takes each instance's placement from its inputs.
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
