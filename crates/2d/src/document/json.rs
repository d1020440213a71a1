//! Parses JSON into a [`Node`]. `serde_json::Value` would sort a sheet's frames by name, and take 32 bytes a cell.

use std::fmt;

use cna_llgl::anyhow::{Context, Result};
use serde_core::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};

use super::Node;

impl Node {
    pub fn from_json(text: &str) -> Result<Self> {
        let mut parser = serde_json::Deserializer::from_str(text);
        let node = Reader { may_be_cells: false }.deserialize(&mut parser);
        node.and_then(|node| parser.end().map(|()| node)).context("the file is not valid JSON")
    }
}

#[derive(Clone, Copy)]
struct Reader {
    may_be_cells: bool,
}

impl<'de> DeserializeSeed<'de> for Reader {
    type Value = Node;

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<Node, D::Error> {
        parser.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Reader {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_unit<E: Error>(self) -> Result<Node, E> {
        Ok(Node::Null)
    }

    fn visit_bool<E: Error>(self, flag: bool) -> Result<Node, E> {
        Ok(Node::Bool(flag))
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<Node, E> {
        Ok(Node::Number(number as f64))
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Node, E> {
        Ok(Node::Number(number as f64))
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<Node, E> {
        Ok(Node::Number(number))
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Node, E> {
        Ok(Node::Text(text.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Node, A::Error> {
        let (mut cells, mut items) = (Vec::<u32>::new(), Vec::<Node>::new());
        while let Some(item) = list.next_element_seed(Self { may_be_cells: false })? {
            match item {
                Node::Number(number)
                    if self.may_be_cells
                        && items.is_empty()
                        && f64::from(number as u32) == number =>
                {
                    cells.push(number as u32);
                }
                _ => {
                    items.extend(cells.drain(..).map(|cell| Node::Number(cell.into())));
                    items.push(item);
                }
            }
        }
        Ok(if cells.is_empty() { Node::List(items) } else { Node::Cells(cells) })
    }

    fn visit_map<A: MapAccess<'de>>(self, mut record: A) -> Result<Node, A::Error> {
        let mut fields: Vec<(String, Node)> = Vec::new();
        while let Some(key) = record.next_key::<String>()? {
            let may_be_cells = matches!(&*key, "data" | "intGridCsv");
            fields.push((key, record.next_value_seed(Self { may_be_cells })?));
        }
        Ok(Node::Record(fields))
    }
}
