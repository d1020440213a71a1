//! Draws a batch's meshes, and runs its opaque pass.

use glam::{DMat4, Mat4, Vec4};

use super::backdrop::{Backdrops, Moment};
use super::billboards::Billboards;
use super::draw_list::{DrawList, Run, Sequence};
use super::fading::FadingSchedule;
use super::fullscreen::{FullscreenPass, FullscreenShader};
use super::group::Group;
use super::prepass::Prepass;
use super::queue::Queue;
use super::rows::{Programs, Row, Rows};
use super::settings::Settings;
use super::shading::{Pass, Scene, Shading};
use super::tone::LINEAR;
use crate::error::Result;
use crate::graphics::{
    BlendState, ColorWriteChannels, CullMode, FillMode, GraphicsDevice, MeshList, PixelCenter,
    RasterizerState, Viewport,
};
use crate::model::stock::{BLEND, blend_state, cull_mode};

pub(super) const NO_COLOR: BlendState =
    BlendState::OPAQUE.with_color_write_channels([ColorWriteChannels::NONE; 4]);
/// How far each depth layer is moved towards the camera, as a fraction of its distance or of the view's size.
const LAYER_LIFT: f64 = 1e-4;

/// Scratch memory, reused so that a steady frame allocates nothing.
#[derive(Default)]
pub(super) struct DrawLists {
    pub sorted: DrawList,
    pub prepass: Prepass,
    pub sequence: Sequence,
    pub fading: FadingSchedule,
}

pub(super) struct Painter<'a> {
    pub scene: &'a Scene<'a>,
    pub settings: &'a Settings,
    pub queue: &'a Queue,
    pub billboards: &'a Billboards,
    pub rows: &'a Rows,
    pub lists: &'a mut DrawLists,
}

impl Painter<'_> {
    pub fn color_pass(&self) -> Pass<'static> {
        let camera = self.scene.camera;
        let pass = Pass::new(self.scene.origin, camera.target_clip(), camera.winding);
        Pass { tone: Some(self.settings.tone), ..pass }
    }

    /// Draws the opaque surfaces and the sky. If glass is in view, `backdrops` captures the depth that it needs.
    pub fn opaque(
        &mut self,
        device: &mut GraphicsDevice,
        programs: &mut Programs,
        mut backdrops: Option<&mut Backdrops>,
    ) -> Result<()> {
        let (queue, rows, camera, pass) =
            (self.queue, self.rows, self.scene.camera, self.color_pass());
        if camera.is_reversed {
            device.reverse_depth()?;
        }
        if let Some(backdrops) = backdrops.as_mut().filter(|_| self.settings.tone != LINEAR) {
            backdrops.capture_depth(device, camera, Moment::BeforeBatch)?;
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
        backdrops.map_or(Ok(()), |own| own.capture_depth(device, camera, Moment::AfterOpaque))
    }

    pub fn cull_mode(&self, group: &Group) -> CullMode {
        let is_mirrored = group.key.is_mirrored != (self.scene.camera.winding < 0.0);
        cull_mode(CullMode::CullCounterClockwiseFace, group.material(), is_mirrored)
    }

    /// Draws a run into the target, with the material's states over the user's. `order` selects a sorted triangle
    /// order, for a run of one mesh.
    pub fn paint(
        &self,
        device: &mut GraphicsDevice,
        pass: Pass<'_>,
        row: &Row,
        run: Run<'_>,
        order: Option<usize>,
    ) -> Result<()> {
        if run.1.is_empty() {
            return Ok(());
        }
        let group = &self.queue.catalog.groups[row.group as usize];
        let blend =
            if group.key.is_fading { BLEND } else { blend_state(group.material().alpha_mode) };
        let rasterizer = device.rasterizer_state().with_cull_mode(self.cull_mode(group));
        self.set_states(device, blend, !group.is_blended(), rasterizer)?;
        match group.key.depth_layer {
            0 => self.paint_triangles(device, pass, row, run, order),
            layer => device.preserving_states(|device| {
                let pass = self.lift(device, pass, layer);
                self.paint_triangles(device, pass, row, run, order)
            }),
        }
    }

    /// Offsets the next draws towards the camera without moving them on screen. The depth bias covers rounding in
    /// the rasteriser and depth buffer, and the lift covers rounding in the vertices.
    fn lift<'p>(&self, device: &mut GraphicsDevice, pass: Pass<'p>, layer: u8) -> Pass<'p> {
        let camera = self.scene.camera;
        let nearer = -camera.away() * f32::from(layer);
        device.add_rounding_bias(4.0 * nearer, 0.5 * nearer);
        let (share, eye) = (LAYER_LIFT * f64::from(layer), camera.eye.as_dvec4());
        let mut lift = DMat4::from_scale(glam::DVec3::splat(1.0 - share * eye.w));
        let size = if camera.is_perspective { 1.0 } else { camera.radius_at(0.0) };
        lift.w_axis = (eye.truncate() * share * size).extend(1.0);
        let to_clip = Pass::new(pass.origin, camera.target_clip() * lift, pass.winding).to_clip;
        Pass { to_clip, ..pass }
    }

    fn paint_triangles(
        &self,
        device: &mut GraphicsDevice,
        pass: Pass<'_>,
        row: &Row,
        run @ (_, instances): Run<'_>,
        order: Option<usize>,
    ) -> Result<()> {
        let (group, center) =
            (&self.queue.catalog.groups[row.group as usize], device.pixel_center());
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
        self.set_states(device, BlendState::OPAQUE, false, rasterizer)?;
        if camera.is_reversed {
            let viewport = device.viewport();
            device.set_viewport(Viewport { max_depth: viewport.min_depth, ..viewport })?;
        }
        FullscreenPass {
            values,
            tone: *tone,
            cube: Some(&environment.sky),
            ..FullscreenPass::new(FullscreenShader::SKY, Vec4::ZERO)
        }
        .draw(device)
    }

    /// Sets the states, but keeps the device's colour mask and stencil.
    pub fn set_states(
        &self,
        device: &mut GraphicsDevice,
        blend: BlendState,
        writes_depth: bool,
        rasterizer: RasterizerState,
    ) -> Result<()> {
        let depth = device.depth_stencil_state().with_depth_buffer_enable(true);
        let depth = depth.with_depth_buffer_function(self.scene.camera.depth_test());
        device.set_blend_state(
            blend.with_color_write_channels(device.blend_state().color_write_channels()),
        )?;
        device.set_depth_stencil_state(depth.with_depth_buffer_write_enable(writes_depth))?;
        device.set_rasterizer_state(rasterizer)
    }
}
