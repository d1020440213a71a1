//! Draws a batch's picture.

use glam::{DMat4, Mat3A, Mat4, Vec3A, Vec4};

use super::backdrop::{Backdrop, Backdrops, GlassRegion, Moment};
use super::draw_list::{DrawList, Run, Sequence};
use super::fullscreen::{FullscreenPass, FullscreenShader};
use super::group::Group;
use super::passes::Settings;
use super::prepass::Prepass;
use super::queue::{Drawn, Item, Queue};
use super::rows::{Programs, Row, Rows};
use super::shading::{Pass, Scene, Shading};
use super::tone::LINEAR;
use super::transparency::{Layering, Transparent};
use crate::error::Result;
use crate::graphics::{
    BlendState, ColorWriteChannels, CompareFunction, CullMode, FillMode, GraphicsDevice, MeshList,
    PixelCenter, RasterizerState,
};
use crate::model::stock::{BLEND, cull_mode};
use crate::model::triangle_order::Sides;

pub(super) const NO_COLOR: BlendState =
    BlendState::OPAQUE.with_color_write_channels([ColorWriteChannels::NONE; 4]);
/// A surface that glass lies flat on is not in front of it.
const GLASS_DEPTH: RasterizerState = RasterizerState::CULL_NONE.with_slope_scale_depth_bias(-3.0);

/// Kept between frames, so that a steady one allocates nothing.
#[derive(Default)]
pub(super) struct DrawLists {
    pub sorted: DrawList,
    pub prepass: Prepass,
    sequence: Sequence,
}

pub(super) struct Painter<'a> {
    pub scene: &'a Scene<'a>,
    pub settings: &'a Settings,
    pub queue: &'a Queue,
    pub rows: &'a Rows,
    pub lists: &'a mut DrawLists,
}

impl Painter<'_> {
    /// The opaque surfaces, the sky, and then what is transparent from far to near.
    pub fn picture(
        &mut self,
        device: &mut GraphicsDevice,
        programs: &mut Programs,
        (entries, layering): &mut (Vec<Transparent>, Layering),
        backdrops: &mut Backdrops,
    ) -> Result<()> {
        let (queue, rows, camera, tone) =
            (self.queue, self.rows, self.scene.camera, self.settings.tone);
        let pass = Pass {
            tone: Some(tone),
            ..Pass::new(self.scene.origin, camera.view_projection, camera.winding)
        };
        self.list_transparent(entries);
        let is_glass = |entry: &Transparent| queue.drawn(entry.item).group.is_transmissive();
        let has_glass =
            entries.iter().any(is_glass) && device.viewport_area().size().min_element() > 0;
        if has_glass {
            layering.arrange(entries, camera, queue);
            if tone != LINEAR {
                backdrops.capture_depth(device, Moment::BeforeBatch)?;
            }
        } else {
            entries.retain(|entry| !is_glass(entry));
        }

        self.depth_prepass(device, pass, programs)?;
        self.lists.sorted.sort(queue, &queue.opaque, rows.seen.len(), |mesh| {
            rows.places[mesh.group as usize][0]
        });
        for (row, run) in self.lists.sorted.runs() {
            self.paint(device, pass, &rows.seen[row], run, None)?;
        }
        if self.settings.sky {
            device.preserving_states(|device| self.sky(device))?;
        }
        if has_glass {
            backdrops.capture_depth(device, Moment::AfterOpaque)?;
        }
        for layer in entries.chunk_by(|a, b| a.layer == b.layer) {
            let behind = self.backdrop(device, layer, backdrops)?;
            self.transparent(device, Pass { behind: behind.as_ref(), ..pass }, layer)?;
        }
        Ok(())
    }

    /// Those in view, from far to near.
    fn list_transparent(&self, entries: &mut Vec<Transparent>) {
        entries.clear();
        entries.extend(self.queue.transparent.iter().map(|&number| {
            let Drawn { item, mesh, .. } = self.queue.drawn(number);
            let depth = self.scene.camera.depth.dot(item.aabb.center.extend(1.0));
            Transparent {
                depth,
                row: self.rows.places[mesh.group as usize][0],
                item: number,
                layer: 0,
            }
        }));
        // Of two at one depth, such as a decal and its glass, the one that was drawn first comes first.
        entries.sort_unstable_by(|a, b| b.depth.total_cmp(&a.depth).then(a.item.cmp(&b.item)));
    }

    /// What lies behind a layer, if it has any glass.
    fn backdrop(
        &mut self,
        device: &mut GraphicsDevice,
        layer: &[Transparent],
        backdrops: &mut Backdrops,
    ) -> Result<Option<Backdrop>> {
        let (queue, rows, camera, settings) =
            (self.queue, self.rows, self.scene.camera, self.settings);
        let glass = layer
            .iter()
            .map(|entry| queue.drawn(entry.item))
            .filter(|drawn| drawn.group.is_transmissive());
        let reach =
            glass.map(|drawn| GlassRegion::new(settings, drawn)).reduce(GlassRegion::merged);
        let Some(reach) = reach else { return Ok(None) };
        let draw_glass = |device: &mut GraphicsDevice, to_tile: DMat4| {
            let pass =
                Pass::new(self.scene.origin, to_tile * camera.view_projection, camera.winding);
            device.set_blend_state(NO_COLOR)?;
            for run in layer.chunk_by(|a, b| a.row == b.row) {
                let Drawn { mesh, group, .. } = queue.drawn(run[0].item);
                if group.is_transmissive() {
                    device
                        .set_rasterizer_state(GLASS_DEPTH.with_cull_mode(self.cull_mode(group)))?;
                    self.lists.sequence.clear();
                    for Drawn { item, mesh, .. } in run.iter().map(|entry| queue.drawn(entry.item))
                    {
                        self.lists.sequence.push(mesh, item.instance);
                    }
                    let row = &rows.depth_only[rows.places[mesh.group as usize][1] as usize];
                    self.draw(device, (pass, PixelCenter::OpenGl), row, self.lists.sequence.run())?;
                }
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

    fn transparent(
        &mut self,
        device: &mut GraphicsDevice,
        pass: Pass<'_>,
        entries: &[Transparent],
    ) -> Result<()> {
        let queue = self.queue;
        for run in entries.chunk_by(|a, b| a.row == b.row) {
            let row = &self.rows.seen[run[0].row as usize];
            let (sides, mut order) = (queue.drawn(run[0].item).group.blended_sides(), None);
            self.lists.sequence.clear();
            for Drawn { item, mesh, group } in run.iter().map(|entry| queue.drawn(entry.item)) {
                match sides {
                    Some(&Sides::Convex { is_inside_out }) => {
                        let mut halves = [item.instance.back_half(), item.instance];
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
            self.paint(device, pass, row, self.lists.sequence.run(), order)?;
        }
        Ok(())
    }

    /// In the space of the item's mesh. A skin is taken to turn as the mean of its bones does.
    fn way_to_eye(&self, group: &Group, item: &Item) -> Vec3A {
        let bones = group.layout.map_or(0, |layout| layout.y as usize);
        let rows = self.queue.vectors[item.instance.pose_start()..][..3 * bones].as_chunks::<3>().0;
        let turns = rows.iter().map(|rows| rows.map(Vec3A::from_vec4));
        let skin =
            turns.map(|[x, y, z]| Mat3A::from_cols(x, y, z).transpose()).reduce(|a, b| a + b);
        let eye = self.scene.camera.eye;
        (item.instance.linear() * skin.unwrap_or_default()).inverse()
            * (Vec3A::from_vec4(eye) - item.aabb.center * eye.w)
    }

    pub fn cull_mode(&self, group: &Group) -> CullMode {
        let is_mirrored = group.key.is_mirrored != (self.scene.camera.winding < 0.0);
        cull_mode(CullMode::CullCounterClockwiseFace, group.material(), is_mirrored)
    }

    /// Draws into the picture, under the states that the material needs and the user's others. `order` is
    /// that of the triangles, where the run has one mesh.
    fn paint(
        &self,
        device: &mut GraphicsDevice,
        pass: Pass<'_>,
        row: &Row,
        run @ (_, instances): Run<'_>,
        order: Option<usize>,
    ) -> Result<()> {
        if instances.is_empty() {
            return Ok(());
        }
        let (group, center) =
            (&self.queue.catalog.groups[row.group as usize], device.pixel_center());
        let blend = if group.is_blended() { BLEND } else { BlendState::OPAQUE };
        let rasterizer = device.rasterizer_state().with_cull_mode(self.cull_mode(group));
        set_states(device, blend, !group.is_blended(), rasterizer)?;
        if order.is_none() {
            return self.draw(device, (pass, center), row, run);
        }
        let primitives = group.part().primitives_in(device, order)?.with_stream(instances);
        device.draw(
            &Shading { scene: self.scene, pass, group, shader: &row.shader },
            &primitives,
            center,
        )
    }

    pub fn draw(
        &self,
        device: &mut GraphicsDevice,
        (pass, center): (Pass<'_>, PixelCenter),
        row: &Row,
        (meshes, instances): Run<'_>,
    ) -> Result<()> {
        let group = &self.queue.catalog.groups[row.group as usize];
        let (arena, primitive_type) = (group.part().mesh().arena(), group.part().primitive_type());
        let shading = &Shading { scene: self.scene, pass, group, shader: &row.shader };
        device.draw_meshes(shading, MeshList { arena, primitive_type, meshes, instances }, center)
    }

    fn sky(&self, device: &mut GraphicsDevice) -> Result<()> {
        let Settings {
            camera, environment, environment_rotation, environment_intensity, tone, ..
        } = self.settings;
        let to_cube =
            DMat4::from_rotation_y(-f64::from(*environment_rotation)) * camera.clip_to_direction();
        let Mat4 { x_axis, y_axis, z_axis, w_axis } = (to_cube / to_cube.w_axis.length()).as_mat4();
        let values = [x_axis, y_axis, z_axis, w_axis, Vec4::X * environment_intensity];
        let rasterizer = device
            .rasterizer_state()
            .with_cull_mode(CullMode::None)
            .with_fill_mode(FillMode::Solid);
        set_states(device, BlendState::OPAQUE, false, rasterizer)?;
        FullscreenPass {
            values,
            tone: *tone,
            cube: Some(&environment.sky),
            ..FullscreenPass::new(FullscreenShader::SKY, Vec4::ZERO)
        }
        .draw(device)
    }
}

/// The device's colour mask and stencil stay.
fn set_states(
    device: &mut GraphicsDevice,
    blend: BlendState,
    writes_depth: bool,
    rasterizer: RasterizerState,
) -> Result<()> {
    let depth = device.depth_stencil_state().with_depth_buffer_enable(true);
    let depth = depth.with_depth_buffer_function(CompareFunction::LessEqual);
    device.set_blend_state(
        blend.with_color_write_channels(device.blend_state().color_write_channels()),
    )?;
    device.set_depth_stencil_state(depth.with_depth_buffer_write_enable(writes_depth))?;
    device.set_rasterizer_state(rasterizer)
}
