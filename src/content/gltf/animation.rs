//! A glTF animation.

use std::collections::hash_map::{Entry, HashMap};
use std::sync::Arc;

use gltf::json::accessor::Type;
use gltf::json::animation::{self, Property};
use gltf::json::validation::Checked;
use gltf::json::{self, Index};

use super::accessor::Accessor;
use super::document::{Document, item, known};
use crate::error::{Result, check_room};
use crate::model::{ChannelData, ChannelTarget, ClipData, Interpolation, label};

/// The lists that have been read, by accessor. Many channels may share one.
pub(super) type Keys = HashMap<usize, Arc<[f32]>>;

pub(super) fn read(document: &Document<'_>, keys: &mut Keys, index: usize) -> Result<ClipData> {
    let source = &document.root.animations[index];
    let mut channels: Vec<ChannelData> = Vec::new();
    for (number, channel) in source.channels.iter().enumerate() {
        let name = || format!("{}, channel {number}", label("animation", index, &source.name));
        channels
            .extend(read_channel(document, keys, source, channel).map_err(|e| e.about(name()))?);
    }
    let extras = document.fields("animations", index).extras();
    Ok(ClipData { name: source.name.clone(), channels, extras })
}

/// `None` for a channel whose target is some extension's.
fn read_channel(
    document: &Document<'_>,
    keys: &mut Keys,
    animation: &json::Animation,
    channel: &animation::Channel,
) -> Result<Option<ChannelData>> {
    let Checked::Valid(property) = channel.target.path else { return Ok(None) };
    let (target, kind) = match property {
        Property::Translation => (ChannelTarget::Translation, Type::Vec3),
        Property::Rotation => (ChannelTarget::Rotation, Type::Vec4),
        Property::Scale => (ChannelTarget::Scale, Type::Vec3),
        Property::MorphTargetWeights => (ChannelTarget::MorphWeights, Type::Scalar),
    };
    let sampler = item(&animation.samplers, channel.sampler, "sampler")?;
    let mut numbers = |index: Index<json::Accessor>, kind: Type| -> Result<Arc<[f32]>> {
        let accessor = Accessor::open(document, index, &[kind])?;
        Ok(match keys.entry(index.value()) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(place) => {
                // They are there as read, and again as a clip keeps them.
                let count = accessor.count() * (kind.multiplicity() + 4);
                document.spend::<f32>(count)?;
                check_room(count * size_of::<f32>())?;
                place.insert(accessor.all_finite()?.into()).clone()
            }
        })
    };
    Ok(Some(ChannelData {
        node: channel.target.node.value(),
        target,
        interpolation: match known(&sampler.interpolation, "interpolation")? {
            animation::Interpolation::Step => Interpolation::Step,
            animation::Interpolation::Linear => Interpolation::Linear,
            animation::Interpolation::CubicSpline => Interpolation::CubicSpline,
        },
        times: numbers(sampler.input, Type::Scalar)?,
        values: numbers(sampler.output, kind)?,
    }))
}
