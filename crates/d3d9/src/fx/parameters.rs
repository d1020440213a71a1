//! Types and default values.

use super::Parser;
use crate::effect::Object;
use crate::error::{Result, bail, ensure, item};
use crate::parameter::{Parameter, ParameterClass, ParameterType};
use crate::reader::Reader;

/// A type record, without the members that follow it.
pub(super) struct TypeRecord {
    pub kind: ParameterType,
    pub class: ParameterClass,
    name: usize,
    semantic: usize,
    pub elements: usize,
    pub rows: usize,
    pub columns: usize,
    members: usize,
}

impl TypeRecord {
    pub fn read(reader: &mut Reader<'_>) -> Result<Self> {
        use ParameterClass::*;
        let kind = *item(&ParameterType::ALL, reader.index()?, "parameter type")?;
        let classes = [Scalar, Vector, Matrix, Matrix, Object, Struct];
        let class = *item(&classes, reader.index()?, "parameter class")?;
        let (name, semantic, elements) = (reader.index()?, reader.index()?, reader.index()?);
        let (mut rows, mut columns, mut members) = (0, 0, 0);
        match (class, kind) {
            (Struct, ParameterType::Void) => members = reader.index()?,
            (Object, _) if kind != ParameterType::Void && !kind.is_number() => {}
            (Vector, _) if kind.is_number() => (columns, rows) = (reader.index()?, reader.index()?),
            (Scalar | Matrix, _) if kind.is_number() => {
                (rows, columns) = (reader.index()?, reader.index()?);
            }
            _ => bail!(Damaged, "a parameter of class {class:?} has the type {kind:?}"),
        }
        ensure!(
            !kind.is_number() || [rows, columns].iter().all(|side| (1..=4).contains(side)),
            Damaged,
            "a parameter has {rows} rows and {columns} columns; expected 1 to 4"
        );
        Ok(Self { kind, class, name, semantic, elements, rows, columns, members })
    }
}

impl<'a> Parser<'a> {
    /// Reads a parameter or an annotation from the offsets of its type and its value.
    pub(super) fn variable(&mut self, kind: usize, value: usize) -> Result<usize> {
        let root = self.effect.variables.len();
        self.part(&mut self.heap.at(kind), &mut self.heap.at(value), (root, 0), false)
    }

    /// Reads one variable. Advances `types` past its type, and `values` past its value.
    fn part(
        &mut self,
        types: &mut Reader<'a>,
        values: &mut Reader<'a>,
        (root, depth): (usize, usize),
        is_element: bool,
    ) -> Result<usize> {
        let own_type = *types;
        let record = TypeRecord::read(types)?;
        let TypeRecord { kind, class, rows, columns, .. } = record;
        let start =
            if kind.is_number() { self.effect.words.len() } else { self.effect.objects.len() };
        let (name, semantic) = (self.name(record.name)?, self.name(record.semantic)?);
        let (elements, members, annotations) = Default::default();
        let variable = Parameter {
            name,
            semantic,
            class,
            kind,
            rows,
            columns,
            elements,
            members,
            annotations,
            start,
            root,
        };
        let index = self.effect.add_variable(variable, depth)?;
        if record.elements > 0 && !is_element {
            for _ in 0..record.elements {
                *types = own_type;
                let element = self.part(types, values, (root, depth + 1), true)?;
                self.effect.variables[index].elements.push(element);
            }
        } else if class == ParameterClass::Struct {
            for _ in 0..record.members {
                let member = self.part(types, values, (root, depth + 1), false)?;
                self.effect.variables[index].members.push(member);
            }
        } else if kind.is_number() {
            for _ in 0..rows * columns {
                self.effect.words.push(kind.convert(values.u32()?, kind));
            }
        } else if kind.is_sampler() {
            self.sampler(values)?;
        } else {
            let object = self.effect.add_object(match kind {
                ParameterType::String => Object::String(String::new()),
                _ if kind.is_texture() => Object::Texture,
                _ => Object::Shader(None),
            });
            self.object_ids.insert(values.u32()?, object);
        }
        Ok(index)
    }

    /// Adds a sampler object, whose states are interpreted later.
    pub(super) fn sampler(&mut self, values: &mut Reader<'a>) -> Result<usize> {
        let count = values.u32()?;
        let states = self.raw_states(values, count)?;
        let object = self.effect.add_object(Object::Sampler(Vec::new()));
        self.sampler_states.insert(object, states);
        Ok(object)
    }
}
