//! The semantic at each attribute location of a draw, for linking a program to match.

use super::usage::{VertexSemantic, locate};
use super::{
    Layout, MAX_STREAMS, MESH_LAYOUTS, Primitives, VertexData, VertexElementFormat,
    VertexElementUsage,
};
use crate::error::Result;

/// Two draws with the same key have the same attributes.
pub(crate) type AttributeKey = [usize; MAX_STREAMS];

#[derive(Clone, Copy)]
pub(crate) struct Attribute {
    semantic: VertexSemantic,
    pub location: u32,
    pub format: VertexElementFormat,
    pub is_borrowed: bool,
}

/// The attributes, indexed by location.
#[derive(Default)]
pub(crate) struct Attributes([Option<Attribute>; 16]);

impl Attributes {
    /// The attributes of the most likely vertex type with these semantics: floats, with bytes for blend indices.
    pub fn assumed(semantics: &[VertexSemantic]) -> Result<Self> {
        use VertexElementFormat::{Byte4, Vector4};
        let indices = VertexSemantic::of(VertexElementUsage::BlendIndices, None)?;
        let format = |semantic| if semantic == indices { Byte4 } else { Vector4 };
        let mut this = Self::default();
        this.add(semantics.iter().map(|&semantic| (Ok(semantic), format(semantic))), true)?;
        Ok(this)
    }

    pub fn of_layouts<'a>(layouts: impl IntoIterator<Item = &'a Layout>) -> Result<Self> {
        let mut this = Self::default();
        for layout in layouts {
            let elements = layout.elements().iter().map(|each| (each.semantic(), each.format));
            this.add(elements, layout.instance_frequency() > 0)?;
        }
        Ok(this)
    }

    fn add(
        &mut self,
        elements: impl Iterator<Item = (Result<VertexSemantic>, VertexElementFormat)> + Clone,
        is_per_instance: bool,
    ) -> Result<()> {
        let locations = locate(elements.clone().map(|element| element.0), is_per_instance)?;
        for ((semantic, format), (location, is_borrowed)) in elements.zip(locations) {
            self.0[location as usize] =
                Some(Attribute { semantic: semantic?, location, format, is_borrowed });
        }
        Ok(())
    }

    /// An instance's blend weights, which borrow their locations, take priority over a mesh's own.
    pub fn find(&self, semantic: VertexSemantic) -> Option<Attribute> {
        let found = self.0.into_iter().flatten().filter(|each| each.semantic == semantic);
        found.max_by_key(|each| each.is_borrowed)
    }
}

impl Primitives<'_> {
    #[inline]
    pub(crate) fn attribute_key(&self) -> AttributeKey {
        let address =
            |at: usize| self.streams().get(at).map(|each| std::ptr::from_ref(each.layout).addr());
        std::array::from_fn(|at| address(at).unwrap_or(0))
    }

    pub(crate) fn attributes(&self) -> Result<Attributes> {
        Attributes::of_layouts(
            self.streams()
                .iter()
                .flat_map(|stream| match stream.data {
                    VertexData::Pooled(_) => &MESH_LAYOUTS[..],
                    _ => std::slice::from_ref(&stream.layout),
                })
                .copied(),
        )
    }
}
