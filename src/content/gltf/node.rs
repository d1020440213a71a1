//! glTF's nodes, and the skins, cameras and lights that they have.

use glam::{Mat4, Quat, Vec3};

use super::accessor::{Accessor, Type};
use super::document::Document;
use super::fields::{Fields, required};
use crate::error::{Result, bail, ensure};
use crate::fallible::try_collect;
use crate::model::rig::{NodeTransform, unit};
use crate::model::{CameraData, CameraKind, LightData, LightKind, NodeData, SkinData};

pub(super) const LIGHTS: &str = "KHR_lights_punctual";

pub(super) fn node(document: &Document<'_>, source: Fields<'_>) -> Result<NodeData> {
    let mut node = NodeData::default();
    node.name = source.name()?;
    node.children = source.indices("children")?;
    node.transform = NodeTransform {
        translation: source.vector("translation", Vec3::ZERO)?,
        rotation: source
            .array("rotation")?
            .map_or(Quat::IDENTITY, |xyzw| unit(Quat::from_array(xyzw))),
        scale: source.vector("scale", Vec3::ONE)?,
    };
    if let Some(matrix) = source.array("matrix")? {
        node.set_matrix(Mat4::from_cols_array(&matrix));
    }
    node.mesh = source.index("mesh")?;
    node.skin = source.index("skin")?;
    node.camera = source.index("camera")?;
    node.light = source.extension(LIGHTS).index("light")?;
    node.morph_weights = source.numbers("weights")?;
    node.instances = instances(document, source.extension("EXT_mesh_gpu_instancing"))?;
    node.visible = source.extension("KHR_node_visibility").flag("visible", true)?;
    node.extras = source.extras();
    Ok(node)
}

fn instances(document: &Document<'_>, extension: Fields<'_>) -> Result<Vec<Mat4>> {
    let open = |name: &str, kind: Type| {
        let index = extension.object("attributes").index(name)?;
        index.map(|i| Accessor::open(document, i, &[kind]).map_err(|e| e.about(name))).transpose()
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
    try_collect((0..count).map(|i| {
        Ok(Mat4::from_scale_rotation_translation(
            scale.as_ref().map_or(Ok([1.0; 3]), |list| list.finite(i))?.into(),
            unit(Quat::from_array(rotation.as_ref().map_or(Ok([0.0; 4]), |list| list.finite(i))?)),
            translation.as_ref().map_or(Ok([0.0; 3]), |list| list.finite(i))?.into(),
        ))
    }))
}

pub(super) fn skin(document: &Document<'_>, source: Fields<'_>) -> Result<SkinData> {
    let joints = source.indices("joints")?;
    let read = |accessor: usize| {
        let matrices = Accessor::open(document, accessor, &[Type::Mat4])?;
        document.spend::<[Mat4; 2]>(joints.len())?;
        try_collect((0..joints.len()).map(|i| Ok(Mat4::from_cols_array(&matrices.finite(i)?))))
    };
    let matrices = source.index("inverseBindMatrices")?.map_or(Ok(Vec::new()), read);
    Ok(SkinData {
        name: source.name()?,
        joints,
        extras: source.extras(),
        fault: matrices.as_ref().err().cloned(),
        inverse_bind_matrices: matrices.unwrap_or_default(),
    })
}

pub(super) fn camera(source: Fields<'_>) -> Result<CameraData> {
    let kind = source.text("type")?.unwrap_or_default();
    let own = source.object(kind);
    let required = |key: &str| required(key, own.optional_number(key));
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
