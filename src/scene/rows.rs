//! Gives each group its shaders, and its place in the order of the draws.

use std::rc::Rc;

use foldhash::HashMap;

use super::group::Group;
use super::programs::{Variant, link};
use super::shading::{SceneFeatures, Shader, variant};
use crate::error::{Error, Result};
use crate::graphics::{GraphicsDevice, Program};
use crate::model::label;

/// The state of one multi-draw.
pub(super) struct Row {
    /// The group that it takes that from.
    pub group: u32,
    pub shader: Shader,
}

/// The stock programs.
#[derive(Default)]
pub(super) struct Programs {
    all: HashMap<Variant, Rc<Program>>,
}

impl Programs {
    /// Compiles it if it is new. `scene` is `None` for depth alone.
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

/// Kept between frames, so that a steady one allocates nothing.
#[derive(Default)]
pub(super) struct Rows {
    /// One for each group, sorted by shader.
    pub seen: Vec<Row>,
    /// Each serves all the groups that have the same depth.
    pub depth_only: Vec<Row>,
    /// For each group, its place in those two. The second holds only if it casts a shadow or is glass.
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

    /// All is compiled here, so that a shader that fails has drawn nothing.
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
