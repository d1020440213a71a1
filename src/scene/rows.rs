//! Assigns each group its shaders and its position in the draw order.

use std::rc::Rc;

use foldhash::HashMap;

use super::group::Group;
use super::programs::{Variant, link};
use super::shading::{SceneFeatures, Shader, variant};
use crate::error::{Error, Result};
use crate::graphics::{GraphicsDevice, Program};
use crate::model::label;

/// The render state of one multi-draw.
pub(super) struct Row {
    /// The group that supplies the material and geometry state.
    pub group: u32,
    pub shader: Shader,
}

/// The stock programs.
#[derive(Default)]
pub(super) struct Programs {
    all: HashMap<Variant, Rc<Program>>,
}

impl Programs {
    /// Finds or compiles a group's shader. `scene` is `None` for a depth-only pass.
    pub fn shader(
        &mut self,
        device: &mut GraphicsDevice,
        group: &Group,
        scene: Option<SceneFeatures>,
    ) -> Result<(Variant, Shader)> {
        let mut find = || {
            let variant = variant(device, group, scene)?;
            let own = if scene.is_some() { group.shader.as_ref() } else { group.depth_shader() };
            let shader = match (own, self.all.get(&variant)) {
                (Some(own), _) => Shader::Own(own.variant(device, variant)?),
                (None, Some(known)) => Shader::Stock(known.clone()),
                (None, None) => {
                    let program = link(device, variant.stages([None; 2])?)?;
                    Shader::Stock(self.all.entry(variant).or_insert(program).clone())
                }
            };
            Ok((variant, shader))
        };
        find().map_err(|e: Error| {
            e.about(label("material", group.part().material(), &group.material().name))
        })
    }
}

/// The rows of the colour and depth-only passes. Reused, so that a steady frame allocates nothing.
#[derive(Default)]
pub(super) struct Rows {
    /// The colour rows: one for each group, sorted by shader.
    pub seen: Vec<Row>,
    /// The depth-only rows: one for all the groups with the same depth digest.
    pub depth_only: Vec<Row>,
    /// Each group's index in `seen` and in `depth_only`. The second is valid only for shadow casters and glass.
    pub places: Vec<[u32; 2]>,
    unsorted: Vec<(Variant, Row)>,
    depth_numbers: HashMap<u64, u32>,
}

impl Rows {
    pub fn clear(&mut self) {
        self.seen.clear();
        self.depth_only.clear();
        self.places.clear();
        self.unsorted.clear();
        self.depth_numbers.clear();
    }

    /// Compiles all the shaders up front, so that a compile error leaves nothing half drawn.
    pub fn fill(
        &mut self,
        device: &mut GraphicsDevice,
        programs: &mut Programs,
        groups: &[Group],
        scene: SceneFeatures,
    ) -> Result<()> {
        for (number, group) in (0..).zip(groups) {
            let (variant, shader) = programs.shader(device, group, Some(scene))?;
            self.unsorted.push((variant, Row { group: number, shader }));
            let mut depth_row = 0;
            if scene.shadows && group.can_cast() || group.is_transmissive() {
                let next = self.depth_only.len() as u32;
                depth_row = *self.depth_numbers.entry(group.depth_digest()).or_insert(next);
                if depth_row == next {
                    self.depth_only.push(Row {
                        group: number,
                        shader: programs.shader(device, group, None)?.1,
                    });
                }
            }
            self.places.push([0, depth_row]);
        }
        self.unsorted.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.group.cmp(&b.1.group)));
        for (place, (_, row)) in (0..).zip(self.unsorted.drain(..)) {
            self.places[row.group as usize][0] = place;
            self.seen.push(row);
        }
        Ok(())
    }
}
