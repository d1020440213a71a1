//! Draws what a batch has gathered: the shadow maps, what lies behind glass, and then the picture.

use glam::{DMat4, Mat4, UVec2, Vec2, Vec3, Vec4};

use super::camera::{Camera, Frustum};
use super::environment::Environment;
use super::memory::Memory;
use super::options::ShadowOptions;
use super::programs::{Variant, link};
use super::queue::{Group, Instance};
use super::screen::{Job, Screen};
use super::shading::{Pass, Scene, Shader, Shading, variant};
use super::tone::{LINEAR, from_srgb};
use crate::error::Result;
use crate::graphics::{
    BlendState, Clear, ColorWriteChannels, CompareFunction, CullMode, DepthFormat, FillMode,
    GraphicsDevice, PixelCenter, RasterizerState, RenderTarget2D, RenderTargetOptions,
    SurfaceFormat, Viewport,
};
use crate::model::label;
use crate::model::stock::{BLEND, cull_mode};

/// Both sides cast, so that a leaf or a wall of one plane has a shadow. The bias covers the slope
/// within a texel, and the shader's lift the rest.
const CASTING: RasterizerState = RasterizerState::CULL_NONE.with_slope_scale_depth_bias(1.0);

/// A batch's options, checked and in the shaders' terms.
pub(super) struct Settings {
    pub camera: Camera,
    pub environment: Environment,
    pub environment_intensity: f32,
    pub environment_rotation: f32,
    pub sky: bool,
    pub shadows: ShadowOptions,
    pub fog: (Vec3, f32, f32),
    pub tone: Vec2,
    pub max_anisotropy: u32,
}

/// Kept between frames, so that a steady one allocates nothing.
#[derive(Default)]
pub(super) struct Order {
    /// The groups, sorted by their state. Each has its shader for the picture and for a shadow map.
    groups: Vec<(Variant, usize, Shader, Option<Shader>)>,
    /// The depth of each blended item in view, its place in `groups`, and its place in that group.
    blended: Vec<(f32, usize, usize)>,
    instances: Vec<Instance>,
}

impl Order {
    pub fn clear(&mut self) {
        self.groups.clear();
    }
}

impl Memory {
    pub fn draw(&mut self, device: &mut GraphicsDevice, settings: &Settings) -> Result<()> {
        let (camera, has_shadows) = (&settings.camera, self.lights.cast_shadows());
        self.sort(device, has_shadows)?;
        let integrals = self.integrals(device)?;
        let Self { queue, lights, shadows, order, table, behind, .. } = self;
        shadows.start(
            settings.shadows,
            camera,
            if has_shadows { queue.casters() } else { Default::default() },
        );
        let lists = lights.append(camera, shadows, &mut queue.vectors);
        let views_start = queue.vectors.len();
        if has_shadows {
            shadows.append(device, &mut queue.vectors)?;
        }
        table.write(device, &queue.vectors)?;

        let atlas = shadows.atlas.as_ref().filter(|_| has_shadows);
        let scene = &Scene {
            camera,
            table: table.or(&integrals),
            lists,
            shadows,
            atlas: atlas
                .map(|atlas| atlas.depth_texture(device))
                .transpose()?
                .map(|depth| (depth, views_start)),
            environment: &settings.environment.filtered,
            environment_setting: Vec2::from_angle(settings.environment_rotation)
                .extend(settings.environment_intensity),
            integrals: &integrals,
            fog: settings.fog,
            max_anisotropy: settings.max_anisotropy,
        };
        let mut painter = Painter { scene, settings, groups: &queue.groups, order };
        if let Some(atlas) = atlas.filter(|_| !shadows.views.is_empty()) {
            device.in_subgroup("Shadow maps", |device| {
                device.aside(atlas, |device| painter.shadow_maps(device))
            })?;
        }

        let (to_clip, frustum) = (camera.view_projection, Frustum::new(camera.view_projection));
        let mut glass = queue
            .groups
            .iter()
            .filter(|group| group.is_transmissive())
            .flat_map(|group| &group.items);
        let mut pass = Pass { to_clip, tone: Some(LINEAR), behind: None };
        if glass.any(|item| frustum.touches(&item.extent)) {
            let size = device.viewport_pixels().clamp(UVec2::ONE, UVec2::splat(4096));
            let options = RenderTargetOptions::new().with_format(SurfaceFormat::HalfVector4);
            let options = options.with_depth_format(DepthFormat::Depth24).with_mipmaps(true);
            let target =
                behind.get(size, || RenderTarget2D::new(device, size.x, size.y, options))?;
            let cleared = device.clear_color().truncate();
            let background = if settings.tone == LINEAR { cleared } else { from_srgb(cleared) };
            device.aside(target, |device| {
                device
                    .clear_with(Clear::new().with_color(background.extend(1.0)).with_depth(1.0))?;
                painter.picture(device, pass)
            })?;
            pass.behind = Some(target);
        }
        device.keeping_states(|device| {
            painter.picture(device, Pass { tone: Some(settings.tone), ..pass })
        })
    }

    /// Also compiles what is new, so that a shader that fails has drawn nothing.
    fn sort(&mut self, device: &mut GraphicsDevice, has_shadows: bool) -> Result<()> {
        let groups = &self.queue.groups;
        for (index, group) in groups.iter().enumerate().filter(|(_, group)| !group.items.is_empty())
        {
            let mut shader = |has_shadows: Option<bool>| -> Result<(Variant, Shader)> {
                let variant = variant(device, group, has_shadows)?;
                let shader = match (&group.shader, self.programs.get(&variant)) {
                    (Some(own), _) => Shader::Own(own.variant(device, variant)?),
                    (None, Some(known)) => Shader::Stock(known.clone()),
                    (None, None) => {
                        let program = link(device, variant.stages([None; 2])?)?;
                        Shader::Stock(self.programs.entry(variant).or_insert(program).clone())
                    }
                };
                Ok((variant, shader))
            };
            let name = |e: crate::error::Error| {
                e.about(label("material", group.part().material(), &group.material().name))
            };
            let (variant, seen) = shader(Some(has_shadows)).map_err(name)?;
            let cast = (has_shadows && group.casts_shadows)
                .then(|| shader(None))
                .transpose()
                .map_err(name)?;
            self.order.groups.push((variant, index, seen, cast.map(|(_, shader)| shader)));
        }
        self.order.groups.sort_unstable_by_key(|&(variant, index, ..)| {
            (variant, groups[index].material_number, index)
        });
        Ok(())
    }
}

struct Painter<'a> {
    scene: &'a Scene<'a>,
    settings: &'a Settings,
    groups: &'a [Group],
    order: &'a mut Order,
}

impl Painter<'_> {
    fn shadow_maps(&mut self, device: &mut GraphicsDevice) -> Result<()> {
        device.clear_with(Clear::new().with_depth(1.0))?;
        device.set_blend_state(
            BlendState::OPAQUE.with_color_write_channels([ColorWriteChannels::NONE; 4]),
        )?;
        device.set_rasterizer_state(CASTING)?;
        let Order { groups, instances, .. } = self.order;
        for view in &self.scene.shadows.views {
            let (corner, side) = (view.corner.as_ivec2(), view.side as i32);
            device.set_viewport(Viewport::new(corner.x, corner.y, side, side))?;
            let (pass, frustum) = (
                Pass { to_clip: view.to_clip, tone: None, behind: None },
                Frustum::new(view.to_clip),
            );
            for (group, shader) in
                groups.iter().filter_map(|row| Some((&self.groups[row.1], row.3.as_ref()?)))
            {
                cull(group, &frustum, instances);
                draw(device, &Shading { scene: self.scene, pass, group, shader }, instances)?;
            }
        }
        Ok(())
    }

    /// Glass is left out unless the pass has what lies behind it.
    fn picture(&mut self, device: &mut GraphicsDevice, pass: Pass<'_>) -> Result<()> {
        let Order { groups, blended, instances } = self.order;
        let (camera, frustum) = (self.scene.camera, Frustum::new(pass.to_clip));
        let (rasterizer, channels) =
            (device.rasterizer_state(), device.blend_state().color_write_channels());
        let depth = device.depth_stencil_state().with_depth_buffer_enable(true);
        let depth = depth.with_depth_buffer_function(CompareFunction::LessEqual);
        let paint = |device: &mut GraphicsDevice, row: usize, instances: &[Instance]| {
            let (group, shader) = (&self.groups[groups[row].1], &groups[row].2);
            let is_mirrored = group.is_mirrored != (camera.winding < 0.0);
            let cull_mode =
                cull_mode(CullMode::CullCounterClockwiseFace, group.material(), is_mirrored);
            device.set_rasterizer_state(rasterizer.with_cull_mode(cull_mode))?;
            draw(device, &Shading { scene: self.scene, pass, group, shader }, instances)
        };

        device.set_blend_state(BlendState::OPAQUE.with_color_write_channels(channels))?;
        device.set_depth_stencil_state(depth.with_depth_buffer_write_enable(true))?;
        blended.clear();
        for (row, group) in groups.iter().map(|row| &self.groups[row.1]).enumerate() {
            if group.is_transmissive() && pass.behind.is_none() {
                continue;
            }
            if group.is_blended() {
                let seen = group
                    .items
                    .iter()
                    .enumerate()
                    .filter(|(_, item)| frustum.touches(&item.extent));
                blended.extend(seen.map(|(index, item)| {
                    (camera.depth.dot(item.extent.center.extend(1.0)), row, index)
                }));
            } else {
                cull(group, &frustum, instances);
                paint(device, row, instances)?;
            }
        }

        device.set_depth_stencil_state(depth.with_depth_buffer_write_enable(false))?;
        if self.settings.sky {
            device.set_rasterizer_state(
                rasterizer.with_cull_mode(CullMode::None).with_fill_mode(FillMode::Solid),
            )?;
            sky(self.settings, pass.tone.unwrap_or(LINEAR)).draw(device)?;
        }

        device.set_blend_state(BLEND.with_color_write_channels(channels))?;
        // Of two at one depth, such as a decal and its glass, the one that was drawn first comes first.
        blended.sort_unstable_by(|a, b| {
            b.0.total_cmp(&a.0).then((groups[a.1].1, a.2).cmp(&(groups[b.1].1, b.2)))
        });
        for run in blended.chunk_by(|a, b| a.1 == b.1) {
            let items = &self.groups[groups[run[0].1].1].items;
            instances.clear();
            instances.extend(run.iter().map(|&(_, _, index)| items[index].instance));
            paint(device, run[0].1, instances)?;
        }
        Ok(())
    }
}

fn cull(group: &Group, frustum: &Frustum, instances: &mut Vec<Instance>) {
    instances.clear();
    instances.extend(
        group.items.iter().filter(|item| frustum.touches(&item.extent)).map(|item| item.instance),
    );
}

fn draw(device: &mut GraphicsDevice, shading: &Shading<'_>, instances: &[Instance]) -> Result<()> {
    if instances.is_empty() {
        return Ok(());
    }
    let center =
        if shading.pass.tone.is_some() { device.pixel_center() } else { PixelCenter::OpenGl };
    device.draw(shading, &shading.group.part().primitives().with_stream(instances), center)
}

fn sky(settings: &Settings, tone: Vec2) -> Screen<'_> {
    let to_cube = DMat4::from_rotation_y(-f64::from(settings.environment_rotation))
        * settings.camera.clip_to_direction();
    let Mat4 { x_axis, y_axis, z_axis, w_axis } = (to_cube / to_cube.w_axis.length()).as_mat4();
    let values = [x_axis, y_axis, z_axis, w_axis, Vec4::X * settings.environment_intensity];
    Screen {
        values,
        tone,
        cube: Some(&settings.environment.sky),
        ..Screen::new(Job::SKY, Vec4::ZERO)
    }
}
