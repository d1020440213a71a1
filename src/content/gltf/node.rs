//! glTF's nodes, and the skins, cameras and lights that they have.

use glam::{Mat4, Quat, Vec3};
use gltf::json::Index;
use gltf::json::accessor::Type;

use super::accessor::Accessor;
use super::document::Document;
use super::fields::Fields;
use crate::error::{Result, bail, collect_exact, ensure, error};
use crate::model::rig::{NodeTransform, unit};
use crate::model::{CameraData, CameraKind, LightData, LightKind, NodeData, SkinData};

pub(super) const LIGHTS: &str = "KHR_lights_punctual";

pub(super) fn node(document: &Document<'_>, index: usize) -> Result<NodeData> {
    let (source, fields) = (&document.root.nodes[index], document.fields("nodes", index));
    let mut node = NodeData::default();
    node.name.clone_from(&source.name);
    node.children = source.children.iter().flatten().map(Index::value).collect();
    node.transform = NodeTransform {
        translation: source.translation.map_or(Vec3::ZERO, Vec3::from),
        rotation: source.rotation.map_or(Quat::IDENTITY, |turn| unit(Quat::from_array(turn.0))),
        scale: source.scale.map_or(Vec3::ONE, Vec3::from),
    };
    if let Some(matrix) = &source.matrix {
        node.set_matrix(Mat4::from_cols_array(matrix));
    }
    node.mesh = source.mesh.map(|mesh| mesh.value());
    node.skin = source.skin.map(|skin| skin.value());
    node.camera = source.camera.map(|camera| camera.value());
    node.light = fields.extension(LIGHTS).index("light")?.map(|light| light as usize);
    node.morph_weights = source.weights.clone().unwrap_or_default();
    node.instances = instances(document, fields.extension("EXT_mesh_gpu_instancing"))?;
    node.visible = fields.extension("KHR_node_visibility").flag("visible", true)?;
    node.extras = fields.extras();
    Ok(node)
}

fn instances(document: &Document<'_>, extension: Fields<'_>) -> Result<Vec<Mat4>> {
    let open = |name: &str, kind: Type| {
        let index = extension.object("attributes").index(name)?;
        index
            .map(|i| Accessor::open(document, Index::new(i), &[kind]).map_err(|e| e.about(name)))
            .transpose()
    };
    let lists = [
        open("TRANSLATION", Type::Vec3)?,
        open("ROTATION", Type::Vec4)?,
        open("SCALE", Type::Vec3)?,
    ];
    let counts: Vec<usize> = lists.iter().flatten().map(Accessor::count).collect();
    let count = counts.first().copied().unwrap_or(0);
    ensure!(
        counts.iter().all(|&other| other == count),
        Content,
        "the attributes of its instances differ in length: {counts:?}"
    );
    document.spend::<[Mat4; 3]>(count)?;
    let [translation, rotation, scale] = &lists;
    collect_exact((0..count).map(|i| {
        Ok(Mat4::from_scale_rotation_translation(
            scale.as_ref().map_or(Ok([1.0; 3]), |list| list.finite(i))?.into(),
            unit(Quat::from_array(rotation.as_ref().map_or(Ok([0.0; 4]), |list| list.finite(i))?)),
            translation.as_ref().map_or(Ok([0.0; 3]), |list| list.finite(i))?.into(),
        ))
    }))
}

pub(super) fn skin(document: &Document<'_>, index: usize) -> SkinData {
    let source = &document.root.skins[index];
    let read = |accessor| {
        let matrices = Accessor::open(document, accessor, &[Type::Mat4])?;
        document.spend::<[Mat4; 2]>(source.joints.len())?;
        collect_exact(
            (0..source.joints.len()).map(|i| Ok(Mat4::from_cols_array(&matrices.finite(i)?))),
        )
    };
    let matrices = source.inverse_bind_matrices.map_or(Ok(Vec::new()), read);
    SkinData {
        name: source.name.clone(),
        joints: source.joints.iter().map(Index::value).collect(),
        extras: document.fields("skins", index).extras(),
        fault: matrices.as_ref().err().cloned(),
        inverse_bind_matrices: matrices.unwrap_or_default(),
    }
}

pub(super) fn camera(source: Fields<'_>) -> Result<CameraData> {
    let kind = source.text("type")?.unwrap_or_default();
    let own = source.object(kind);
    let required =
        |key: &str| own.optional_number(key)?.ok_or_else(|| error!(Content, "it has no {key}"));
    let kind = match kind {
        "perspective" => CameraKind::Perspective {
            field_of_view: required("yfov")?,
            aspect_ratio: own.optional_number("aspectRatio")?,
        },
        "orthographic" => CameraKind::Orthographic {
            half_width: required("xmag")?,
            half_height: required("ymag")?,
        },
        _ => bail!(Content, "its type {kind:?} is not one that glTF defines"),
    };
    let camera = CameraData::new(kind, required("znear")?, own.number("zfar", f32::INFINITY)?);
    Ok(CameraData { name: source.name()?, extras: source.extras(), ..camera })
}

pub(super) fn light(source: Fields<'_>) -> Result<LightData> {
    let spot = source.object("spot");
    let kind = match source.text("type")?.unwrap_or_default() {
        "directional" => LightKind::Directional,
        "point" => LightKind::Point,
        "spot" => LightKind::Spot {
            inner_angle: spot.number("innerConeAngle", 0.0)?,
            outer_angle: spot.number("outerConeAngle", std::f32::consts::FRAC_PI_4)?,
        },
        kind => bail!(Content, "its type {kind:?} is not one that {LIGHTS} defines"),
    };
    Ok(LightData {
        name: source.name()?,
        kind,
        color: source.vector("color", Vec3::ONE)?,
        intensity: source.number("intensity", 1.0)?,
        // Some exporters write 0 for no limit.
        range: source.optional_number("range")?.filter(|&range| range > 0.0),
        extras: source.extras(),
    })
}
