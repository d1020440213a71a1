//! Decodes Draco-compressed primitives.

use draco_core::{
    DataType, DecodeLimits, DecoderBuffer, Mesh, MeshDecoder, PointAttribute, PointIndex,
};

use super::accessor::{Accessor, ComponentType, Type};
use super::document::Document;
use super::fields::Fields;
use super::mesh::DracoPrimitive;
use crate::error::{Result, bail, ensure, error};
use crate::fallible::try_with_capacity;

/// An upper bound on the decoder's working memory for each index, with all attributes.
const WORKING_BYTES_PER_INDEX: usize = 64;

pub(super) fn unpack(
    document: &Document<'_>,
    source: Fields<'_>,
    packed: Fields<'_>,
) -> Result<DracoPrimitive> {
    let count = |index: usize| document.accessor(index)?.required_index("count");
    let attributes = source.object("attributes").named_indices()?;
    let vertices =
        attributes.iter().map(|&(_, index)| count(index)).collect::<Result<Vec<usize>>>()?;
    let vertices = vertices.into_iter().max().unwrap_or(0);
    // Encoders split and merge vertices without updating the accessors, so the counts are only estimates. A strip
    // has one face for each index.
    let faces = source.index("indices")?.map_or(Ok(vertices.saturating_mul(2)), count)?;
    let max_points = faces.max(vertices);
    document.spend::<[u8; WORKING_BYTES_PER_INDEX]>(max_points)?;
    let limits = DecodeLimits::default()
        .with_max_faces(faces as u64)
        .with_max_points(max_points as u64)
        .with_max_decoded_bytes(document.remaining_budget().min(max_points * 1024) as u64);

    let bytes = document.view(packed.required_index("bufferView")?)?.0;
    let mut mesh = Mesh::new();
    (MeshDecoder::new().decode(&mut DecoderBuffer::new(bytes).with_limits(limits), &mut mesh))
        .map_err(|e| error!(Content, "its Draco data is truncated or damaged: {e}").caused_by(e))?;

    let indices = mesh.faces().iter().flatten().map(|point| point.0).collect();
    let mut unpacked = DracoPrimitive { indices, attributes: Vec::new() };
    for (name, index) in attributes {
        let Some(id) = packed.object("attributes").index(name)? else { continue };
        let Some(attribute) = u32::try_from(id).ok().and_then(|id| mesh.attribute_by_unique_id(id))
        else {
            bail!(Content, "its Draco data has no attribute {id}, which {name} refers to");
        };
        let accessor =
            Accessor::open(document, index, &[Type::Scalar, Type::Vec2, Type::Vec3, Type::Vec4]);
        let bytes =
            accessor.and_then(|a| convert(document, attribute, mesh.num_points(), a.layout()));
        unpacked.attributes.push((name.to_owned(), bytes.map_err(|e| e.about(name))?));
    }
    Ok(unpacked)
}

/// Converts an attribute to its accessor's component type. Only the accessor decides whether the values are
/// normalised.
fn convert(
    document: &Document<'_>,
    attribute: &PointAttribute,
    points: usize,
    (component, components): (ComponentType, usize),
) -> Result<Vec<u8>> {
    let (stored, read): (usize, fn([u8; 4]) -> f64) = match attribute.data_type() {
        DataType::Int8 => (1, |bytes| (bytes[0] as i8).into()),
        DataType::Int16 => (2, |bytes| i16::from_le_bytes([bytes[0], bytes[1]]).into()),
        DataType::Int32 => (4, |bytes| i32::from_le_bytes(bytes).into()),
        DataType::Uint8 => (1, |bytes| u32::from_le_bytes(bytes).into()),
        DataType::Uint16 => (2, |bytes| u32::from_le_bytes(bytes).into()),
        DataType::Uint32 => (4, |bytes| u32::from_le_bytes(bytes).into()),
        DataType::Float32 => (4, |bytes| f32::from_le_bytes(bytes).into()),
        other => bail!(Content, "its Draco type is {other:?}, which glTF does not allow"),
    };
    let held = usize::from(attribute.num_components());
    ensure!(
        held >= components,
        Content,
        "its Draco data has {held} of its {components} components"
    );
    let (data, stride) = (attribute.buffer().data(), attribute.byte_stride() as usize);
    document.spend::<u8>(points * components * component.size())?;
    let mut bytes: Vec<u8> = try_with_capacity(points * components * component.size())?;
    for point in 0..points as u32 {
        let start = (attribute.mapped_index(PointIndex(point)).0 as usize).saturating_mul(stride);
        let Some(element) = data.get(start..).and_then(|rest| rest.get(..components * stored))
        else {
            bail!(Content, "its Draco data is damaged: vertex {point} has no value");
        };
        for number in element.chunks_exact(stored) {
            let number = read(std::array::from_fn(|i| *number.get(i).unwrap_or(&0)));
            let is_float = matches!(component, ComponentType::F32);
            let bits =
                if is_float { (number as f32).to_bits() } else { number.round() as i64 as u32 };
            bytes.extend_from_slice(&bits.to_le_bytes()[..component.size()]);
        }
    }
    Ok(bytes)
}
