//! Draws a batch's groups: into the shadow maps, and into the picture.

use glam::{DMat4, Mat3A, Mat4, Vec3A, Vec4};

use super::backdrop::{Backdrop, Backdrops, GlassRegion, Moment};
use super::frustum::Frustum;
use super::fullscreen::{FullscreenPass, FullscreenShader};
use super::passes::Settings;
use super::programs::Variant;
use super::queue::{Group, Instance, Item, Queue};
use super::shading::{Pass, Scene, Shader, Shading};
use super::tone::LINEAR;
use super::transparency::{Layering, Transparent};
use crate::error::Result;
use crate::graphics::{
    BlendState, Clear, ColorWriteChannels, CompareFunction, CullMode, DepthStencilState, FillMode,
    GraphicsDevice, PixelCenter, RasterizerState, Viewport,
};
use crate::model::stock::{BLEND, cull_mode};
use crate::model::triangle_order::Sides;

const NO_COLOR: BlendState =
    BlendState::OPAQUE.with_color_write_channels([ColorWriteChannels::NONE; 4]);
/// Both sides cast, so that a leaf or a wall of one plane has a shadow. The bias covers the slope
/// within a texel, and the shader's lift the rest.
const CASTING: RasterizerState = RasterizerState::CULL_NONE.with_slope_scale_depth_bias(-1.0);
/// A surface that glass lies flat on is not in front of it.
const GLASS_DEPTH: RasterizerState = RasterizerState::CULL_NONE.with_slope_scale_depth_bias(-3.0);

/// A group, with its shaders.
pub(super) struct Row {
    pub variant: Variant,
    pub group: usize,
    pub seen: Shader,
    /// If it casts a shadow or is glass.
    pub depth_only: Option<Shader>,
}

/// Kept between frames, so that a steady one allocates nothing.
#[derive(Default)]
pub(super) struct Order {
    /// Sorted by their state.
    pub rows: Vec<Row>,
    pub transparency: (Vec<Transparent>, Layering),
    pub instances: Vec<Instance>,
}

impl Order {
    pub fn clear(&mut self) {
        self.rows.clear();
    }
}

pub(super) struct Painter<'a> {
    pub scene: &'a Scene<'a>,
    pub settings: &'a Settings,
    pub queue: &'a Queue,
    pub rows: &'a [Row],
    /// Those of the next draw.
    pub instances: &'a mut Vec<Instance>,
}

impl<'a> Painter<'a> {
    pub fn shadow_maps(&mut self, device: &mut GraphicsDevice) -> Result<()> {
        device.clear_with(Clear::new().with_depth(0.0))?;
        device.set_blend_state(NO_COLOR)?;
        device.set_depth_stencil_state(
            DepthStencilState::DEFAULT.with_depth_buffer_function(CompareFunction::GreaterEqual),
        )?;
        for view in &self.scene.shadows.views {
            let (corner, side) = (view.corner.as_ivec2(), view.side as i32);
            device.set_viewport(Viewport::new(corner.x, corner.y, side, side))?;
            device.set_rasterizer_state(CASTING.with_depth_clip_enable(!view.clamps_depth))?;
            let pass =
                Pass::new(self.scene, view.to_clip, view.to_clip.determinant().signum() as f32);
            for row in self.rows.iter().filter(|row| self.queue.groups[row.group].casts_shadows) {
                self.cull(row, &view.casters);
                self.draw(device, pass, row, None)?;
            }
        }
        Ok(())
    }

    /// The opaque surfaces, the sky, and then what is transparent from far to near.
    pub fn picture(
        &mut self,
        device: &mut GraphicsDevice,
        (entries, layering): &mut (Vec<Transparent>, Layering),
        backdrops: &mut Backdrops,
    ) -> Result<()> {
        let (camera, tone) = (self.scene.camera, self.settings.tone);
        let frustum = Frustum::new(camera.view_projection);
        let pass = Pass {
            tone: Some(tone),
            ..Pass::new(self.scene, camera.view_projection, camera.winding)
        };
        self.list_transparent(&frustum, entries);
        let has_glass = entries.iter().any(|entry| self.look_up(entry).0.is_transmissive())
            && device.viewport_area().size().min_element() > 0;
        if has_glass {
            layering.arrange(entries, camera, |entry| self.look_up(entry));
            if tone != LINEAR {
                backdrops.capture_depth(device, Moment::BeforeBatch)?;
            }
        } else {
            entries.retain(|entry| !self.look_up(entry).0.is_transmissive());
        }

        for row in self.rows.iter().filter(|row| !is_transparent(&self.queue.groups[row.group])) {
            self.cull(row, &frustum);
            self.paint(device, pass, row, None)?;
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
    fn list_transparent(&self, frustum: &Frustum, entries: &mut Vec<Transparent>) {
        entries.clear();
        for (row, group) in (0..).zip(self.rows.iter().map(|row| &self.queue.groups[row.group])) {
            for item in group.items.clone().take_while(|_| is_transparent(group)) {
                let aabb = &self.queue.items[item].aabb;
                if frustum.touches(aabb) {
                    let depth = self.scene.camera.depth.dot(aabb.center.extend(1.0));
                    entries.push(Transparent { depth, row, item: item as u32, layer: 0 });
                }
            }
        }
        // Of two at one depth, such as a decal and its glass, the one that was drawn first comes first.
        entries.sort_unstable_by(|a, b| b.depth.total_cmp(&a.depth).then(a.item.cmp(&b.item)));
    }

    fn look_up(&self, entry: &Transparent) -> (&'a Group, &'a Item) {
        (
            &self.queue.groups[self.rows[entry.row as usize].group],
            &self.queue.items[entry.item as usize],
        )
    }

    /// What lies behind a layer, if it has any glass.
    fn backdrop(
        &mut self,
        device: &mut GraphicsDevice,
        layer: &[Transparent],
        backdrops: &mut Backdrops,
    ) -> Result<Option<Backdrop>> {
        let glass = layer
            .iter()
            .map(|entry| self.look_up(entry))
            .filter(|(group, _)| group.is_transmissive());
        let reach = glass
            .map(|(group, item)| GlassRegion::new(self.settings, group, item))
            .reduce(GlassRegion::merged);
        let Some(reach) = reach else { return Ok(None) };
        let (camera, settings) = (self.scene.camera, self.settings);
        let draw_glass = |device: &mut GraphicsDevice, to_tile: DMat4| {
            let pass = Pass::new(self.scene, to_tile * camera.view_projection, camera.winding);
            device.set_blend_state(NO_COLOR)?;
            for run in layer.chunk_by(|a, b| a.row == b.row) {
                let (group, _) = self.look_up(&run[0]);
                if group.is_transmissive() {
                    device
                        .set_rasterizer_state(GLASS_DEPTH.with_cull_mode(self.cull_mode(group)))?;
                    self.instances.clear();
                    self.instances.extend(
                        run.iter().map(|entry| self.queue.items[entry.item as usize].instance),
                    );
                    self.draw(device, pass, &self.rows[run[0].row as usize], None)?;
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
        for run in entries.chunk_by(|a, b| a.row == b.row) {
            let (row, (group, _)) = (&self.rows[run[0].row as usize], self.look_up(&run[0]));
            let (sides, mut order) = (group.blended_sides(), None);
            self.instances.clear();
            for item in run.iter().map(|entry| &self.queue.items[entry.item as usize]) {
                match sides {
                    Some(&Sides::Convex { is_inside_out }) => {
                        let mut halves = [item.instance.back_half(), item.instance];
                        halves.rotate_left(is_inside_out.into());
                        self.instances.extend(halves);
                        continue;
                    }
                    Some(Sides::Folded { .. }) => {
                        let wanted = group.part().order_for(self.way_to_eye(group, item).into());
                        if wanted != order {
                            self.paint(device, pass, row, std::mem::replace(&mut order, wanted))?;
                            self.instances.clear();
                        }
                    }
                    _ => {}
                }
                self.instances.push(item.instance);
            }
            self.paint(device, pass, row, order)?;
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

    fn cull(&mut self, row: &Row, frustum: &Frustum) {
        let items = self.queue.items_of(&self.queue.groups[row.group]).iter();
        self.instances.clear();
        self.instances
            .extend(items.filter(|item| frustum.touches(&item.aabb)).map(|item| item.instance));
    }

    fn cull_mode(&self, group: &Group) -> CullMode {
        let is_mirrored = group.is_mirrored != (self.scene.camera.winding < 0.0);
        cull_mode(CullMode::CullCounterClockwiseFace, group.material(), is_mirrored)
    }

    /// Draws into the picture, under the states that the material needs and the user's others.
    fn paint(
        &self,
        device: &mut GraphicsDevice,
        pass: Pass<'_>,
        row: &Row,
        order: Option<usize>,
    ) -> Result<()> {
        if self.instances.is_empty() {
            return Ok(());
        }
        let group = &self.queue.groups[row.group];
        let blend = if group.is_blended() { BLEND } else { BlendState::OPAQUE };
        set_states(
            device,
            blend,
            !group.is_blended(),
            device.rasterizer_state().with_cull_mode(self.cull_mode(group)),
        )?;
        self.draw(device, pass, row, order)
    }

    /// `order` is that of the triangles.
    fn draw(
        &self,
        device: &mut GraphicsDevice,
        pass: Pass<'_>,
        row: &Row,
        order: Option<usize>,
    ) -> Result<()> {
        let (shader, center) = match pass.tone {
            Some(_) => (Some(&row.seen), device.pixel_center()),
            None => (row.depth_only.as_ref(), PixelCenter::OpenGl),
        };
        let Some(shader) = shader.filter(|_| !self.instances.is_empty()) else { return Ok(()) };
        let group = &self.queue.groups[row.group];
        let primitives =
            group.part().primitives_in(device, order)?.with_stream(&self.instances[..]);
        device.draw(&Shading { scene: self.scene, pass, group, shader }, &primitives, center)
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

fn is_transparent(group: &Group) -> bool {
    group.is_blended() || group.is_transmissive()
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
