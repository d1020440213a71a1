//! Draws blended surfaces and glass in the order that `sorting` computed.

use std::rc::Rc;

use glam::{DMat4, Mat3A, Vec3A};

use super::backdrop::{Backdrop, Backdrops, GlassRegion};
use super::group::Group;
use super::painter::{NO_COLOR, Painter};
use super::queue::{Drawn, Item};
use super::shading::Pass;
use super::sorting::{Sorting, Transparent};
use crate::error::Result;
use crate::graphics::{
    BlendState, CullMode, GraphicsDevice, PixelCenter, Program, RasterizerState,
};
use crate::model::triangle_order::Sides;

/// The slope-scaled depth bias that keeps a surface coplanar with glass from counting as in front of it.
const GLASS_BIAS: f32 = -3.0;

impl Painter<'_> {
    pub fn transparent(
        &mut self,
        device: &mut GraphicsDevice,
        sorting: &Sorting,
        backdrops: &mut Backdrops,
    ) -> Result<()> {
        if device.viewport_area().size().min_element() == 0 {
            return Ok(());
        }
        // Compile even if no quad is in view, so that moving the camera never causes a compile.
        let program =
            self.billboards.has_materials().then(|| self.billboards.program(device, self.scene));
        let program: Option<Rc<Program>> = program.transpose()?;
        for (entries, quads) in sorting.layers() {
            let behind = self.backdrop(device, entries, backdrops)?;
            let pass = Pass { behind: behind.as_ref(), ..self.color_pass() };
            let (glass, blended) =
                entries.split_at(entries.partition_point(|entry| entry.is_glass));
            self.meshes(device, pass, glass)?;
            match &program {
                Some(program) => self.merged(device, (pass, program), blended, quads)?,
                None => self.meshes(device, pass, blended)?,
            }
        }
        Ok(())
    }

    /// Captures the background that a layer's glass refracts, or returns `None` if the layer has no glass.
    fn backdrop(
        &mut self,
        device: &mut GraphicsDevice,
        layer: &[Transparent],
        backdrops: &mut Backdrops,
    ) -> Result<Option<Backdrop>> {
        let (queue, rows, camera, settings) =
            (self.queue, self.rows, self.scene.camera, self.settings);
        let glass = &layer[..layer.partition_point(|entry| entry.is_glass)];
        let regions = glass.iter().map(|entry| GlassRegion::new(settings, queue.drawn(entry.item)));
        let Some(reach) = regions.reduce(GlassRegion::merged) else { return Ok(None) };
        let draw_glass = |device: &mut GraphicsDevice, to_tile: DMat4| {
            let pass = Pass::new(self.scene.origin, to_tile * camera.target_clip(), camera.winding);
            let biased =
                RasterizerState::CULL_NONE.with_slope_scale_depth_bias(GLASS_BIAS * camera.away());
            device.set_blend_state(NO_COLOR)?;
            for run in glass.chunk_by(|a, b| a.row == b.row) {
                let Drawn { mesh, group, .. } = queue.drawn(run[0].item);
                device.set_rasterizer_state(biased.with_cull_mode(self.cull_mode(group)))?;
                self.lists.sequence.clear();
                for Drawn { item, mesh, .. } in run.iter().map(|entry| queue.drawn(entry.item)) {
                    self.lists.sequence.push(mesh, item.instance);
                }
                let row = &rows.depth_only[rows.places[mesh.group as usize][1] as usize];
                self.draw(device, (pass, PixelCenter::OpenGl), row, self.lists.sequence.run())?;
            }
            Ok(())
        };
        let mut made = None;
        device.in_subgroup("Behind glass", |device| {
            backdrops
                .make(device, settings, reach, draw_glass)
                .map(|backdrop| made = Some(backdrop))
        })?;
        Ok(made)
    }

    /// Draws meshes and quads interleaved, by order and depth.
    fn merged(
        &mut self,
        device: &mut GraphicsDevice,
        (pass, program): (Pass<'_>, &Rc<Program>),
        mut entries: &[Transparent],
        mut quads: &[u32],
    ) -> Result<()> {
        let (camera, billboards) = (self.scene.camera, self.billboards);
        while !entries.is_empty() || !quads.is_empty() {
            let count = entries.first().map_or(quads.len(), |next| {
                quads.partition_point(|&quad| next.follows(camera, billboards, quad))
            });
            if let Some(first @ [_, ..]) = quads.split_off(..count) {
                let rasterizer = device.rasterizer_state().with_cull_mode(CullMode::None);
                self.set_states(device, BlendState::ALPHA_BLEND, false, rasterizer)?;
                billboards.draw(device, (self.scene, pass, program), first)?;
            }
            let waits = |entry: &Transparent| {
                quads.first().is_some_and(|&quad| entry.follows(camera, billboards, quad))
            };
            let count = entries.iter().skip(1).position(waits).map_or(entries.len(), |n| n + 1);
            self.meshes(device, pass, entries.split_off(..count).unwrap_or_default())?;
        }
        Ok(())
    }

    fn meshes(
        &mut self,
        device: &mut GraphicsDevice,
        pass: Pass<'_>,
        entries: &[Transparent],
    ) -> Result<()> {
        for run in entries.chunk_by(|a, b| a.row == b.row || a.is_fading && b.is_fading) {
            match run[0].is_fading {
                true => self.fading(device, pass, run)?,
                false => self.one_row(device, pass, run)?,
            }
        }
        Ok(())
    }

    fn one_row(
        &mut self,
        device: &mut GraphicsDevice,
        pass: Pass<'_>,
        run: &[Transparent],
    ) -> Result<()> {
        let (queue, row) = (self.queue, &self.rows.seen[run[0].row as usize]);
        let (sides, mut order) = (queue.drawn(run[0].item).group.blended_sides(), None);
        self.lists.sequence.clear();
        for Drawn { item, mesh, group } in run.iter().map(|entry| queue.drawn(entry.item)) {
            match sides {
                Some(&Sides::Convex { is_inside_out }) => {
                    let mut halves = [item.instance.first_half(), item.instance];
                    halves.rotate_left(is_inside_out.into());
                    halves.into_iter().for_each(|half| self.lists.sequence.push(mesh, half));
                    continue;
                }
                Some(Sides::Folded { .. }) => {
                    let wanted = group.part().order_for(self.way_to_eye(group, item).into());
                    if wanted != order {
                        let last = std::mem::replace(&mut order, wanted);
                        self.paint(device, pass, row, self.lists.sequence.run(), last)?;
                        self.lists.sequence.clear();
                    }
                }
                _ => {}
            }
            self.lists.sequence.push(mesh, item.instance);
        }
        self.paint(device, pass, row, self.lists.sequence.run(), order)
    }

    /// The direction to the camera in the mesh's local space. A skinned mesh uses the mean rotation of its bones.
    fn way_to_eye(&self, group: &Group, item: &Item) -> Vec3A {
        let bones = group.layout.map_or(0, |layout| layout.y as usize);
        let rows = self.queue.vectors[item.instance.pose_start()..][..3 * bones].as_chunks::<3>().0;
        let turns = rows.iter().map(|rows| rows.map(Vec3A::from_vec4));
        let skin =
            turns.map(|[x, y, z]| Mat3A::from_cols(x, y, z).transpose()).reduce(|a, b| a + b);
        (item.instance.linear() * skin.unwrap_or_default()).inverse()
            * self.scene.camera.way_to_eye(item.aabb.center)
    }
}
