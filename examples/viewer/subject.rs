//! The displayed model, and the state that the keyboard and the mouse change.

use cna_llgl::game::{Key, Keyboard};
use cna_llgl::glam::Mat4;
use cna_llgl::math::Ray;
use cna_llgl::model::{AnimationPlayer, ModelHit, StyledModel};
use cna_llgl::{Model, Result};

const FADE_SECONDS: f32 = 0.4;

pub struct Subject {
    pub look: StyledModel,
    pub player: AnimationPlayer,
    /// What is under the mouse.
    pub hit: Option<ModelHit>,
    clip: usize,
    /// Each morph target's node and index, and its weight if the user has set one.
    morphs: Vec<(usize, usize, Option<f32>)>,
    morph: usize,
}

impl Subject {
    pub fn new(model: &Model) -> Result<Self> {
        let (player, mut morphs) = (AnimationPlayer::new(model), Vec::new());
        for node in model.meshes().iter().map(|mesh| mesh.node()) {
            morphs.extend(
                (0..player.pose().morph_weights(node)?.len()).map(|target| (node, target, None)),
            );
        }
        Ok(Self { look: StyledModel::new(model), player, hit: None, clip: 0, morphs, morph: 0 })
    }

    pub fn update(&mut self, keyboard: &Keyboard, seconds: f32) -> Result<()> {
        let model = self.look.model().clone();
        let count = model.clips().len().max(1);
        let step = usize::from(keyboard.was_pressed(Key::Right))
            + usize::from(keyboard.was_pressed(Key::Left)) * (count - 1);
        self.clip = (self.clip + step) % count;
        if let Some(clip) = model.clips().get(self.clip) {
            let fade = if self.player.clip().is_some() { FADE_SECONDS } else { 0.0 };
            self.player.play(clip, fade)?;
        }
        if keyboard.was_pressed(Key::Space) {
            self.player.set_speed(1.0 - self.player.speed())?;
        }
        self.player.advance(seconds)?;

        if keyboard.was_pressed(Key::V) {
            let now = model
                .variants()
                .iter()
                .rposition(|name| Some(name.as_str()) == self.look.variant());
            let next = model.variants().get(now.map_or(0, |index| index + 1));
            self.look.set_variant(next.map(String::as_str))?;
        }
        if keyboard.was_pressed(Key::H) {
            match self.hit {
                Some(hit) => self.look.set_visible(hit.node, false)?,
                None => (0..model.nodes().len())
                    .try_for_each(|node| self.look.set_visible(node, true))?,
            }
        }
        self.morph(keyboard, seconds)
    }

    fn morph(&mut self, keyboard: &Keyboard, seconds: f32) -> Result<()> {
        self.morph =
            (self.morph + usize::from(keyboard.was_pressed(Key::M))) % self.morphs.len().max(1);
        let change = f32::from(keyboard.is_down(Key::Up)) - f32::from(keyboard.is_down(Key::Down));
        let pose = self.player.pose_mut();
        if let Some((node, target, weight)) =
            self.morphs.get_mut(self.morph).filter(|_| change != 0.0)
        {
            let now = weight.unwrap_or(pose.morph_weights(*node)?[*target]);
            *weight = Some((now + change * seconds).clamp(0.0, 1.0));
        }
        for &(node, target, weight) in &self.morphs {
            weight.map_or(Ok(()), |weight| pose.set_morph_weight(node, target, weight))?;
        }
        Ok(())
    }

    pub fn point_at(&mut self, world: Mat4, ray: Option<Ray>) -> Result<()> {
        self.hit =
            ray.map_or(Ok(None), |ray| self.look.intersect(self.player.pose(), world, ray))?;
        Ok(())
    }

    /// Describes the clip, the morph target, the variant, and what is under the mouse.
    pub fn describe(&self) -> Result<[String; 4]> {
        let model = self.look.model();
        let clip = self.player.clip().map(|clip| {
            let (name, count) = (clip.name().unwrap_or("unnamed"), model.clips().len());
            format!(
                "{name} ({}/{count})  {:.2} of {:.2} s",
                self.clip + 1,
                self.player.time(),
                clip.duration()
            )
        });
        let morph = self.morphs.get(self.morph).map(|&(node, target, _)| {
            let name =
                model.nodes()[node].morph_names().get(target).map_or("unnamed", String::as_str);
            let weight = self.player.pose().morph_weights(node)?[target];
            Ok(format!("{name} ({}/{})  {weight:.2}", self.morph + 1, self.morphs.len()))
        });
        let variant = (!model.variants().is_empty())
            .then(|| self.look.variant().unwrap_or("default").to_owned());
        let hit = self.hit.map(|ModelHit { node, part, triangle, .. }| {
            let name = model.nodes()[node].name().unwrap_or("unnamed");
            format!("{name} (node {node}), part {part}, triangle {triangle}")
        });
        Ok([clip, morph.transpose()?, variant, hit].map(|text| text.unwrap_or("none".into())))
    }
}
