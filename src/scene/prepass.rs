//! A depth prepass of large, simple meshes, so that the pixels that they hide are not shaded.
//!
//! Front-to-back sorting would do that only within each material. The prepass depth is biased slightly behind the
//! surface, so the colour pass behaves as it would without it, and no pixel changes.

use glam::Vec3Swizzles;

use super::painter::{NO_COLOR, Painter};
use super::queue::{Drawn, Mesh};
use super::rows::{Programs, Row};
use super::shading::Pass;
use crate::error::Result;
use crate::graphics::{
    CompareFunction, CullMode, DepthStencilState, FillMode, GraphicsDevice, PixelCenter,
    RasterizerState,
};

/// A prepass runs once the visible bounding boxes cover the viewport this many times.
const MIN_OVERDRAW: f32 = 2.5;
/// A mesh with fewer pixels per triangle would cost more to draw twice than it saves.
const MIN_PIXELS_PER_TRIANGLE: f32 = 32.0;

#[derive(Default)]
pub(super) struct Prepass {
    pub occluders: Vec<u32>,
    /// The rows, each with its depth digest and cull mode; `places` has each group's index among them.
    rows: Vec<(Row, u64, CullMode)>,
    places: Vec<Option<u32>>,
}

impl Painter<'_> {
    pub fn depth_prepass(
        &mut self,
        device: &mut GraphicsDevice,
        pass: Pass<'_>,
        programs: &mut Programs,
    ) -> Result<()> {
        let (rasterizer, depth) = (device.rasterizer_state(), device.depth_stencil_state());
        // A second pass would be observable through the stencil buffer, a wireframe or an occlusion query.
        if depth.stencil_enable
            || rasterizer.fill_mode != FillMode::Solid
            || device.is_counting_samples()
        {
            return Ok(());
        }
        self.choose_occluders(device);
        if self.lists.prepass.occluders.is_empty() {
            return Ok(());
        }
        let (camera, pass) =
            (self.scene.camera, (Pass { tone: None, ..pass }, device.pixel_center()));
        device.preserving_states(|device| {
            device.add_rounding_bias(2.0 * camera.away(), camera.away());
            let states = (camera.depth_test(), device.rasterizer_state());
            self.occluders(device, programs, pass, states)
        })
    }

    /// Draws the depth of the items in `Prepass::occluders`.
    pub fn occluders(
        &mut self,
        device: &mut GraphicsDevice,
        programs: &mut Programs,
        pass: (Pass<'_>, PixelCenter),
        (test, rasterizer): (CompareFunction, RasterizerState),
    ) -> Result<()> {
        let (queue, mut prepass) = (self.queue, std::mem::take(&mut self.lists.prepass));
        let Prepass { occluders, rows, places } = &mut prepass;
        places.clear();
        places.resize(if occluders.is_empty() { 0 } else { queue.catalog.groups.len() }, None);
        for Drawn { mesh, group, .. } in occluders.iter().map(|&item| queue.drawn(item)) {
            if let place @ None = &mut places[mesh.group as usize] {
                let key = (group.depth_digest(), self.cull_mode(group));
                let known = rows.iter().position(|row| (row.1, row.2) == key);
                *place = Some(known.unwrap_or(rows.len()) as u32);
                if known.is_none() {
                    let row =
                        Row { group: mesh.group, shader: programs.shader(device, group, None)?.1 };
                    rows.push((row, key.0, key.1));
                }
            }
        }
        let place = |mesh: &Mesh| places[mesh.group as usize].unwrap_or_default();
        self.lists.sorted.sort(queue, occluders, rows.len(), place);
        let writing = DepthStencilState::DEFAULT.with_depth_buffer_function(test);
        for (row, run) in self.lists.sorted.runs() {
            let (row, _, cull_mode) = &rows[row];
            device.preserving_states(|device| {
                device.set_blend_state(NO_COLOR)?;
                device.set_depth_stencil_state(writing)?;
                device.set_rasterizer_state(rasterizer.with_cull_mode(*cull_mode))?;
                self.draw(device, pass, row, run)
            })?;
        }
        rows.clear();
        self.lists.prepass = prepass;
        Ok(())
    }

    /// Lists the occluders, or none unless a prepass is likely to save time.
    fn choose_occluders(&mut self, device: &GraphicsDevice) {
        let occluders = &mut self.lists.prepass.occluders;
        let (camera, pixels) =
            (self.scene.camera, device.viewport_pixels().as_vec2().element_product());
        let [x, y, w] = [0, 1, 3].map(|row| camera.view_projection.row(row).as_vec4());
        // The area in pixels of a unit square at w = 1.
        let density = pixels / 4.0 * x.truncate().length() * y.truncate().length();
        let (mut covered, is_preparing) = (0.0, self.settings.is_preparing);
        occluders.clear();
        for &number in &self.queue.opaque {
            let Drawn { item, mesh, .. } = self.queue.drawn(number);
            let (half, distance) = (item.aabb.half, w.dot(item.aabb.center.extend(1.0)));
            // A convex body's mean projected area is a quarter of its surface area.
            let area = (2.0 * half.dot(half.yzx()) * density / (distance * distance)).min(pixels);
            covered += area;
            let is_large = 3.0 * area >= MIN_PIXELS_PER_TRIANGLE * mesh.range.index_count as f32;
            if mesh.traits.is_plain && (is_large || is_preparing) {
                occluders.push(number);
            }
        }
        if covered < MIN_OVERDRAW * pixels && !is_preparing {
            occluders.clear();
        }
    }
}
