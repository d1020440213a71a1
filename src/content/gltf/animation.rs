//! A glTF animation.

use std::collections::hash_map::{Entry, HashMap};
use std::sync::Arc;

use super::accessor::{Accessor, Type};
use super::document::Document;
use super::fields::Fields;
use crate::error::Result;
use crate::model::{ChannelData, ChannelTarget, ClipData, Interpolation};

/// The keyframe arrays read so far, by accessor. Many channels may share one.
pub(super) type Keys = HashMap<usize, Arc<[f32]>>;

pub(super) fn read(
    document: &Document<'_>,
    keys: &mut Keys,
    source: Fields<'_>,
) -> Result<ClipData> {
    let mut channels: Vec<ChannelData> = Vec::new();
    for (number, channel) in source.list("channels")?.enumerate() {
        let channel = read_channel(document, keys, source, channel);
        channels.extend(channel.map_err(|e| e.about(format_args!("channel {number}")))?);
    }
    Ok(ClipData { name: source.name()?, channels, extras: source.extras() })
}

/// Returns `None` for a channel whose target is defined by an extension.
fn read_channel(
    document: &Document<'_>,
    keys: &mut Keys,
    animation: Fields<'_>,
    channel: Fields<'_>,
) -> Result<Option<ChannelData>> {
    let Some(node) = channel.object("target").index("node")? else { return Ok(None) };
    let (target, kind) = match channel.object("target").text("path")? {
        Some("translation") => (ChannelTarget::Translation, Type::Vec3),
        Some("rotation") => (ChannelTarget::Rotation, Type::Vec4),
        Some("scale") => (ChannelTarget::Scale, Type::Vec3),
        Some("weights") => (ChannelTarget::MorphWeights, Type::Scalar),
        _ => return Ok(None),
    };
    let sampler = animation.item("samplers", channel.required_index("sampler")?, "sampler")?;
    let mut numbers = |key: &str, kind: Type| -> Result<Arc<[f32]>> {
        let index = sampler.required_index(key)?;
        let accessor = Accessor::open(document, index, &[kind])?;
        Ok(match keys.entry(index) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(place) => {
                // The keys are in memory twice: as read, and in the clip's own layout.
                let count = accessor.count() * (kind.components() + 4);
                document.spend::<f32>(count)?;
                place.insert(accessor.all_finite()?.into()).clone()
            }
        })
    };
    let interpolations = [
        ("STEP", Interpolation::Step),
        ("LINEAR", Interpolation::Linear),
        ("CUBICSPLINE", Interpolation::CubicSpline),
    ];
    Ok(Some(ChannelData {
        node,
        target,
        interpolation: sampler.choice("interpolation", &interpolations)?.unwrap_or_default(),
        times: numbers("input", Type::Scalar)?,
        values: numbers("output", kind)?,
    }))
}
