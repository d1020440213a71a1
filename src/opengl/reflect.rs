//! Reads the interface of a linked program.

use glow::{HasContext, Program};

use super::Gl;
use crate::descriptor::{
    AttributeReflection, BlockMember, BlockReflection, ProgramReflection, StorageReflection,
    TextureReflection, TextureType, UniformReflection, UniformType,
};

impl Gl {
    pub fn reflect(&self, program: Program) -> ProgramReflection {
        let mut reflection = ProgramReflection::default();
        for (name, [size]) in self.resources(program, glow::UNIFORM_BLOCK, [glow::BUFFER_DATA_SIZE])
        {
            let size_bytes = size as usize;
            reflection.blocks.push(BlockReflection { name, size_bytes, members: Vec::new() });
        }
        self.reflect_uniforms(program, &mut reflection);

        let placed = [glow::TYPE, glow::ARRAY_SIZE, glow::LOCATION];
        for (name, [kind, count, first]) in self.resources(program, glow::PROGRAM_INPUT, placed) {
            let kind = uniform_type(kind as u32);
            let integer =
                (UniformType::Int1 as u32..=UniformType::UInt4 as u32).contains(&(kind as u32));
            // Built-in inputs have no location.
            let Ok(first) = u32::try_from(first) else { continue };
            for location in first..first + kind.shape().0.max(1) as u32 * count as u32 {
                reflection.attributes.push(AttributeReflection {
                    name: name.clone(),
                    location,
                    integer,
                });
            }
        }
        for (name, [_, count, first]) in self.resources(program, glow::PROGRAM_OUTPUT, placed) {
            if first >= 0 {
                reflection.output_mask |= (((1u32 << count) - 1) << first) as u8;
            } else if name.starts_with("gl_FragColor") || name.starts_with("gl_FragData") {
                reflection.output_mask = u8::MAX;
            }
        }
        let storage = self.resources(program, glow::SHADER_STORAGE_BLOCK, [glow::BUFFER_DATA_SIZE]);
        for (block, (name, [size])) in (0..).zip(storage) {
            reflection.storage_blocks.push(name);
            reflection.storage_layouts.push(self.storage_layout(program, block, size as usize));
        }
        reflection
    }

    /// OpenGL's reported block size is rounded up, and may exceed a buffer that is in fact large enough.
    fn storage_layout(
        &self,
        program: glow::Program,
        block: i32,
        padded: usize,
    ) -> StorageReflection {
        use glow::*;
        #[rustfmt::skip]
        let asked = [
            BLOCK_INDEX, TYPE, OFFSET, ARRAY_SIZE, ARRAY_STRIDE, MATRIX_STRIDE, IS_ROW_MAJOR,
            TOP_LEVEL_ARRAY_SIZE, TOP_LEVEL_ARRAY_STRIDE,
        ];
        let (mut end, mut strides): (usize, Vec<Option<usize>>) = (0, Vec::new());
        let members = self.resources(program, BUFFER_VARIABLE, asked);
        for (_, values) in members.into_iter().filter(|(_, values)| values[0] == block) {
            let [_, kind, offset, count, stride, column, by_rows, outer_count, outer_stride] =
                values.map(|value| value as usize);
            let bytes = match uniform_type(kind as u32).shape() {
                (0, _) => padded,
                (columns, rows) if by_rows != 0 && columns > 1 => (rows - 1) * column + columns * 4,
                (columns, rows) => (columns - 1) * column + rows * 4,
            };
            let last =
                count.saturating_sub(1) * stride + outer_count.saturating_sub(1) * outer_stride;
            end = end.max(offset + last + bytes);
            strides.push(match (count, outer_count) {
                (0, _) => Some(stride),
                (_, 0) => Some(outer_stride),
                _ => None,
            });
        }
        let element_bytes = strides.into_iter().min().flatten().filter(|&stride| stride > 0);
        StorageReflection { size_bytes: end.min(padded), element_bytes }
    }

    /// Like `reflect`, and also reads the work group size.
    pub fn reflect_compute(&self, program: Program) -> ProgramReflection {
        let mut size = [0; 3];
        let asked = glow::COMPUTE_WORK_GROUP_SIZE;
        // SAFETY: the context is current, and the parameter is three integers.
        unsafe { (self.get_program)(program.0.get(), asked, size.as_mut_ptr()) };
        ProgramReflection { work_group_size: size.map(|n| n as u32), ..self.reflect(program) }
    }

    /// The binding index and stride of each transform feedback buffer that the program writes.
    #[cfg(feature = "llgl")]
    pub fn stream_output_strides(&self, program: Program) -> Vec<[i32; 2]> {
        let (id, buffers, mut count) = (program.0.get(), glow::TRANSFORM_FEEDBACK_BUFFER, 0);
        // SAFETY: the context is current, and the call writes one integer.
        unsafe { (self.get_program_interface)(id, buffers, glow::ACTIVE_RESOURCES, &mut count) };
        let asked = [glow::BUFFER_BINDING, glow::TRANSFORM_FEEDBACK_BUFFER_STRIDE];
        (0..count as u32).map(|index| self.properties(program, buffers, index, asked)).collect()
    }

    fn properties<const N: usize>(
        &self,
        program: Program,
        interface: u32,
        index: u32,
        asked: [u32; N],
    ) -> [i32; N] {
        let (id, n, mut values) = (program.0.get(), N as i32, [-1; N]);
        let (asked, out) = (asked.as_ptr(), values.as_mut_ptr());
        // SAFETY: the context is current, and OpenGL is told the length of each array.
        unsafe { (self.get_program_resource)(id, interface, index, n, asked, n, &mut 0, out) };
        values
    }

    fn reflect_uniforms(&self, program: Program, reflection: &mut ProgramReflection) {
        let properties = [
            glow::TYPE,
            glow::ARRAY_SIZE,
            glow::BLOCK_INDEX,
            glow::OFFSET,
            glow::ARRAY_STRIDE,
            glow::MATRIX_STRIDE,
            glow::IS_ROW_MAJOR,
        ];
        let blocks = 0..reflection.blocks.len() as u32;
        let members: Vec<Vec<i32>> = blocks.map(|block| self.members(program, block)).collect();
        for (index, (full_name, values)) in
            (0..).zip(self.resources(program, glow::UNIFORM, properties))
        {
            let [kind, count, block, offset, array_stride, matrix_stride, row_major] = values;
            // OpenGL fills these from the viewport and the target.
            if full_name.starts_with("gl_DepthRange") || full_name == "gl_NumSamples" {
                continue;
            }
            let name = full_name.strip_suffix("[0]").unwrap_or(&full_name).to_owned();
            if let Some(texture) = texture_kind(kind as u32) {
                for element in 0..count {
                    let name =
                        if name == full_name { name.clone() } else { format!("{name}[{element}]") };
                    let slot = self.value(program, &name, UniformType::Int1).sum();
                    reflection.textures.push(TextureReflection { name, slot, ..texture.clone() });
                }
                continue;
            }
            let uniform_type = uniform_type(kind as u32);
            let elements = 0..if block < 0 { count } else { 0 };
            let value = |element| match count {
                1 => self.value(program, &name, uniform_type),
                _ => self.value(program, &format!("{name}[{element}]"), uniform_type),
            };
            let initial_words = elements.flat_map(value).collect();
            let uniform =
                UniformReflection { name, uniform_type, array_size: count as usize, initial_words };
            // NVIDIA's driver reports a block index for resources that are in no uniform block, so membership is
            // queried from the blocks.
            match members.iter().position(|members| members.contains(&index)) {
                None if block >= 0 && kind as u32 != glow::UNSIGNED_INT_ATOMIC_COUNTER => {}
                None => reflection.uniforms.push(uniform),
                Some(block) => reflection.blocks[block].members.push(BlockMember {
                    uniform,
                    offset_bytes: offset as usize,
                    array_stride_bytes: array_stride as usize,
                    matrix_stride_bytes: matrix_stride as usize,
                    row_major: row_major != 0,
                }),
            }
        }
    }

    /// The indices of a uniform block's members among the program's uniforms.
    fn members(&self, program: Program, block: u32) -> Vec<i32> {
        let ask = |property: u32, values: &mut [i32]| {
            let (id, blocks) = (program.0.get(), glow::UNIFORM_BLOCK);
            let (length, out) = (values.len() as i32, values.as_mut_ptr());
            // SAFETY: the context is current, and OpenGL is told the length of `values`.
            unsafe {
                (self.get_program_resource)(id, blocks, block, 1, &property, length, &mut 0, out)
            };
        };
        let mut count = [0];
        ask(glow::NUM_ACTIVE_VARIABLES, &mut count);
        let mut members = vec![-1; count[0] as usize];
        ask(glow::ACTIVE_VARIABLES, &mut members);
        members
    }

    /// The current value of a uniform or of one array element, as words.
    fn value(
        &self,
        program: Program,
        name: &str,
        kind: UniformType,
    ) -> impl Iterator<Item = u32> + use<> {
        use UniformType::*;
        let mut words = [0u32; 16];
        // SAFETY: the context is current, and no type that is asked about is larger than a `mat4`.
        unsafe {
            if let Some(at) = self.api.get_uniform_location(program, name) {
                match kind {
                    Undefined => {}
                    UInt1 | UInt2 | UInt3 | UInt4 => {
                        self.api.get_uniform_u32(program, &at, &mut words)
                    }
                    Int1 | Int2 | Int3 | Int4 | Bool1 | Bool2 | Bool3 | Bool4 => {
                        self.api.get_uniform_i32(
                            program,
                            &at,
                            bytemuck::cast_slice_mut(&mut words),
                        );
                    }
                    _ => {
                        self.api.get_uniform_f32(program, &at, bytemuck::cast_slice_mut(&mut words))
                    }
                }
            }
        }
        words.into_iter().take(kind.size_bytes() / 4)
    }

    /// The name of each active resource, with one value for each of `properties`.
    fn resources<const N: usize>(
        &self,
        program: Program,
        interface: u32,
        properties: [u32; N],
    ) -> Vec<(String, [i32; N])> {
        let id = program.0.get();
        let (mut count, mut longest) = (0, 0);
        // SAFETY: the context is current, and each call writes one integer.
        unsafe {
            (self.get_program_interface)(id, interface, glow::ACTIVE_RESOURCES, &mut count);
            (self.get_program_interface)(id, interface, glow::MAX_NAME_LENGTH, &mut longest);
        }
        let mut name = vec![0u8; longest as usize];
        let resource = |index: u32| {
            let (mut length, text) = (0, name.as_mut_ptr().cast());
            // SAFETY: the context is current, and OpenGL is told the length of `name`.
            unsafe {
                (self.get_program_resource_name)(id, interface, index, longest, &mut length, text);
            }
            let values = self.properties(program, interface, index, properties);
            (String::from_utf8_lossy(&name[..length as usize]).into_owned(), values)
        };
        (0..count as u32).map(resource).collect()
    }
}

fn uniform_type(kind: u32) -> UniformType {
    use UniformType::*;
    match kind {
        glow::FLOAT => Float1,
        glow::FLOAT_VEC2 => Float2,
        glow::FLOAT_VEC3 => Float3,
        glow::FLOAT_VEC4 => Float4,
        glow::INT => Int1,
        glow::INT_VEC2 => Int2,
        glow::INT_VEC3 => Int3,
        glow::INT_VEC4 => Int4,
        glow::UNSIGNED_INT => UInt1,
        glow::UNSIGNED_INT_VEC2 => UInt2,
        glow::UNSIGNED_INT_VEC3 => UInt3,
        glow::UNSIGNED_INT_VEC4 => UInt4,
        glow::BOOL => Bool1,
        glow::BOOL_VEC2 => Bool2,
        glow::BOOL_VEC3 => Bool3,
        glow::BOOL_VEC4 => Bool4,
        glow::FLOAT_MAT2 => Float2x2,
        glow::FLOAT_MAT2x3 => Float2x3,
        glow::FLOAT_MAT2x4 => Float2x4,
        glow::FLOAT_MAT3x2 => Float3x2,
        glow::FLOAT_MAT3 => Float3x3,
        glow::FLOAT_MAT3x4 => Float3x4,
        glow::FLOAT_MAT4x2 => Float4x2,
        glow::FLOAT_MAT4x3 => Float4x3,
        glow::FLOAT_MAT4 => Float4x4,
        _ => Undefined,
    }
}

/// Describes a sampler or image type, with no name or slot yet.
fn texture_kind(kind: u32) -> Option<TextureReflection> {
    use TextureType::*;
    use glow::*;
    /// For each texture type: its float, signed and unsigned samplers, its shadow sampler, and its three images.
    #[rustfmt::skip]
    const SHAPES: [(TextureType, [u32; 7]); 9] = [
        (Texture1D, [SAMPLER_1D, INT_SAMPLER_1D, UNSIGNED_INT_SAMPLER_1D, SAMPLER_1D_SHADOW,
            IMAGE_1D, INT_IMAGE_1D, UNSIGNED_INT_IMAGE_1D]),
        (Texture2D, [SAMPLER_2D, INT_SAMPLER_2D, UNSIGNED_INT_SAMPLER_2D, SAMPLER_2D_SHADOW,
            IMAGE_2D, INT_IMAGE_2D, UNSIGNED_INT_IMAGE_2D]),
        (Texture3D, [SAMPLER_3D, INT_SAMPLER_3D, UNSIGNED_INT_SAMPLER_3D, NONE,
            IMAGE_3D, INT_IMAGE_3D, UNSIGNED_INT_IMAGE_3D]),
        (TextureCube, [SAMPLER_CUBE, INT_SAMPLER_CUBE, UNSIGNED_INT_SAMPLER_CUBE,
            SAMPLER_CUBE_SHADOW, IMAGE_CUBE, INT_IMAGE_CUBE, UNSIGNED_INT_IMAGE_CUBE]),
        (Texture2DArray, [SAMPLER_2D_ARRAY, INT_SAMPLER_2D_ARRAY, UNSIGNED_INT_SAMPLER_2D_ARRAY,
            SAMPLER_2D_ARRAY_SHADOW, IMAGE_2D_ARRAY, INT_IMAGE_2D_ARRAY,
            UNSIGNED_INT_IMAGE_2D_ARRAY]),
        (Texture2DMS, [SAMPLER_2D_MULTISAMPLE, INT_SAMPLER_2D_MULTISAMPLE,
            UNSIGNED_INT_SAMPLER_2D_MULTISAMPLE, NONE, NONE, NONE, NONE]),
        (Texture1DArray, [SAMPLER_1D_ARRAY, INT_SAMPLER_1D_ARRAY, UNSIGNED_INT_SAMPLER_1D_ARRAY,
            SAMPLER_1D_ARRAY_SHADOW, IMAGE_1D_ARRAY, INT_IMAGE_1D_ARRAY,
            UNSIGNED_INT_IMAGE_1D_ARRAY]),
        (TextureCubeArray, [SAMPLER_CUBE_MAP_ARRAY, INT_SAMPLER_CUBE_MAP_ARRAY,
            UNSIGNED_INT_SAMPLER_CUBE_MAP_ARRAY, SAMPLER_CUBE_MAP_ARRAY_SHADOW,
            IMAGE_CUBE_MAP_ARRAY, INT_IMAGE_CUBE_MAP_ARRAY, UNSIGNED_INT_IMAGE_CUBE_MAP_ARRAY]),
        (Texture2DMSArray, [SAMPLER_2D_MULTISAMPLE_ARRAY, INT_SAMPLER_2D_MULTISAMPLE_ARRAY,
            UNSIGNED_INT_SAMPLER_2D_MULTISAMPLE_ARRAY, NONE, NONE, NONE, NONE]),
    ];
    #[rustfmt::skip]
    const BUFFERS: [u32; 7] = [SAMPLER_BUFFER, INT_SAMPLER_BUFFER, UNSIGNED_INT_SAMPLER_BUFFER, NONE,
        IMAGE_BUFFER, INT_IMAGE_BUFFER, UNSIGNED_INT_IMAGE_BUFFER];
    // Every type that is not a value or a counter is a sampler or an image of some shape.
    let is_double =
        matches!(kind, DOUBLE | DOUBLE_VEC2..=DOUBLE_VEC4 | DOUBLE_MAT2..=DOUBLE_MAT4x3);
    if uniform_type(kind) != UniformType::Undefined
        || is_double
        || kind == UNSIGNED_INT_ATOMIC_COUNTER
    {
        return None;
    }
    let column_in = |kinds: &[u32; 7]| kinds.iter().position(|&candidate| candidate == kind);
    let found = SHAPES.iter().find_map(|(shape, kinds)| Some((*shape, column_in(kinds)?)));
    let column = found.map(|(_, column)| column).or(column_in(&BUFFERS)).unwrap_or(0);
    Some(TextureReflection {
        name: String::new(),
        texture_type: found.map(|(shape, _)| shape),
        buffer: BUFFERS.contains(&kind),
        comparison: column == 3,
        integer: matches!(column, 1 | 2 | 5 | 6),
        storage: column > 3,
        slot: 0,
    })
}
