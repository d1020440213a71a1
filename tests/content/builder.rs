//! Writes glTF files.

use std::io::Cursor;

use base64::Engine;
use cna_llgl::bytemuck::{self, Pod};
use serde_json::{Value, json};

pub const UNSIGNED_BYTE: u32 = 5121;
pub const SHORT: u32 = 5122;
pub const UNSIGNED_SHORT: u32 = 5123;
pub const FLOAT: u32 = 5126;

#[derive(Clone)]
pub struct Gltf {
    pub json: Value,
    pub binary: Vec<u8>,
}

impl Gltf {
    pub fn new() -> Self {
        Self { json: json!({"asset": {"version": "2.0"}}), binary: Vec::new() }
    }

    /// One node, whose mesh is a [`square`](Self::square) of `material`.
    pub fn with_square(material: Value) -> Self {
        let mut gltf = Self::new();
        let mesh = gltf.square(material);
        gltf.push("nodes", json!({"mesh": mesh}));
        gltf
    }

    /// Adds to a top-level list, and returns the index.
    pub fn push(&mut self, list: &str, item: Value) -> usize {
        let list = self.json.as_object_mut().unwrap().entry(list).or_insert(json!([]));
        let list = list.as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    pub fn view<T: Pod>(&mut self, data: &[T]) -> usize {
        let (offset, length) = (self.binary.len(), size_of_val(data));
        self.binary.extend(bytemuck::cast_slice::<T, u8>(data));
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.push("bufferViews", json!({"buffer": 0, "byteOffset": offset, "byteLength": length}))
    }

    pub fn accessor<T: Pod, const N: usize>(&mut self, component: u32, data: &[[T; N]]) -> usize {
        let kind = if N == 16 { "MAT4" } else { ["SCALAR", "VEC2", "VEC3", "VEC4"][N - 1] };
        let view = self.view(data.as_flattened());
        let count = data.len();
        let accessor =
            json!({"bufferView": view, "componentType": component, "count": count, "type": kind});
        self.push("accessors", accessor)
    }

    pub fn floats<const N: usize>(&mut self, data: &[[f32; N]]) -> usize {
        self.accessor(FLOAT, data)
    }

    /// A mesh: the square from -1 to 1 that faces +Z, with the image upright on it.
    pub fn square(&mut self, material: Value) -> usize {
        let positions = self.floats(&[[-1., -1., 0.], [1., -1., 0.], [1., 1., 0.], [-1., 1., 0.]]);
        let uvs = self.floats(&[[0., 1.], [1., 1.], [1., 0.], [0., 0.]]);
        let indices = self.accessor(UNSIGNED_SHORT, &[0u16, 1, 2, 0, 2, 3].map(|index| [index]));
        let primitive = json!({
            "attributes": {"POSITION": positions, "TEXCOORD_0": uvs},
            "indices": indices,
            "material": self.push("materials", material),
        });
        self.push("meshes", json!({"primitives": [primitive]}))
    }

    pub fn primitive(&mut self, mesh: usize) -> &mut Value {
        &mut self.json["meshes"][mesh]["primitives"][0]
    }

    pub fn texture(&mut self, width: u32, pixels: &[[u8; 4]], sampler: Value) -> usize {
        let view = self.view(&png(width, pixels));
        let image = self.push("images", json!({"bufferView": view, "mimeType": "image/png"}));
        let sampler = self.push("samplers", sampler);
        self.push("textures", json!({"source": image, "sampler": sampler}))
    }

    /// A clip of one channel.
    pub fn clip<const N: usize>(
        &mut self,
        (node, path): (usize, &str),
        interpolation: &str,
        times: &[f32],
        values: &[[f32; N]],
    ) -> usize {
        let (input, output) = (self.floats(times.as_chunks::<1>().0), self.floats(values));
        let animation = json!({
            "name": format!("{interpolation} {path}"),
            "samplers": [{"input": input, "output": output, "interpolation": interpolation}],
            "channels": [{"sampler": 0, "target": {"node": node, "path": path}}],
        });
        self.push("animations", animation)
    }

    /// The JSON, with the binary data at `uri`.
    pub fn text(&self, uri: Option<&str>) -> String {
        let mut json = self.json.clone();
        let others = json["buffers"].as_array().into_iter().flatten().skip(1).cloned();
        let first = json!({"byteLength": self.binary.len(), "uri": uri});
        json["buffers"] = [first].into_iter().chain(others).collect();
        serde_json::to_string_pretty(&json).unwrap()
    }

    pub fn embedded(&self) -> String {
        let data = base64::engine::general_purpose::STANDARD.encode(&self.binary);
        self.text(Some(&format!("data:application/octet-stream;base64,{data}")))
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut json = self.text(None).into_bytes();
        json.resize(json.len().next_multiple_of(4), b' ');
        let [total, json_length, binary_length] =
            [28 + json.len() + self.binary.len(), json.len(), self.binary.len()]
                .map(|length| (length as u32).to_le_bytes());
        let header = [*b"glTF", [2, 0, 0, 0], total, json_length, *b"JSON"].concat();
        [&header, &json, &binary_length[..], b"BIN\0", &self.binary].concat()
    }
}

/// A material that shows exactly this linear colour.
pub fn unlit(color: [f32; 4]) -> Value {
    json!({
        "pbrMetallicRoughness": {"baseColorFactor": color},
        "extensions": {"KHR_materials_unlit": {}},
    })
}

pub fn png(width: u32, pixels: &[[u8; 4]]) -> Vec<u8> {
    let image = image::RgbaImage::from_raw(width, pixels.len() as u32 / width, pixels.concat());
    let mut file = Cursor::new(Vec::new());
    image.unwrap().write_to(&mut file, image::ImageFormat::Png).unwrap();
    file.into_inner()
}
