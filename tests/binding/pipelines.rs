//! Shaders, layouts and uniforms.

use UniformType::*;

use crate::rig::*;

const BUSY: &str = "uniform Light { vec3 direction; mat4 turn; }; uniform samplerCube sky;
    uniform vec2 offsets[3]; uniform float unused;
    void main() { pixel = turn * texture(sky, direction) + offsets[2].xyxy; }";

#[test]
fn compile_and_link_errors_carry_the_compilers_text() -> Result<()> {
    run(|rig| {
        let broken = rig.shader(ShaderType::Fragment, "void main() { nonsense = 1; }");
        refused(broken, ErrorKind::Shader, "nonsense");
        let unlinked = "vec4 missing(); void main() { pixel = missing(); }";
        let pipeline = rig.pipeline([COVER, unlinked], None, GraphicsState::default());
        refused(pipeline, ErrorKind::Shader, "missing");
        refused(rig.shader(ShaderType::Vertex, "void main() {}\0"), InvalidArgument, "NUL");
        // With debugging, OpenGL has logged them too.
        take_log();
        // The text has no NUL of its own, and is followed by one that would not compile.
        let text = "#version 450\nvoid main() {} nonsense";
        let cut = ShaderDescriptor::new(ShaderType::Fragment, text.trim_end_matches("nonsense"));
        rig.create_shader(&cut).map(drop)
    })
}

#[test]
fn a_shader_reflects_what_is_active_in_it() -> Result<()> {
    run(|rig| {
        let found =
            rig.shader(ShaderType::Fragment, &format!("out vec4 pixel; {BUSY}"))?.reflect()?;
        let has = |name: &str, kind| {
            found.resources.iter().any(|r| r.name == name && r.binding_type == kind)
        };
        assert!(
            has("Light", BindingType::ConstantBuffer) && has("sky", BindingType::Texture),
            "{found:?}"
        );
        assert!(
            found.uniforms.contains(&UniformDescriptor::new("offsets[0]", Float2, 3)),
            "{found:?}"
        );
        assert!(found.uniforms.iter().all(|uniform| uniform.name != "unused"));

        let vertex = "layout(location = 2) in uvec3 cell;
            void main() { gl_Position = vec4(cell, gl_VertexID); }";
        let inputs = rig.shader(ShaderType::Vertex, vertex)?.reflect()?.input_attribs;
        let inputs: Vec<_> =
            inputs.iter().map(|i| (i.name.as_str(), i.location, i.integer)).collect();
        assert_eq!(inputs, [("cell", 2, true)]);
        Ok(())
    })
}

#[test]
fn a_pipeline_reflects_its_linked_program() -> Result<()> {
    run(|rig| {
        let fragment = BUSY.replace("uniform Light", "layout(std140) uniform Light");
        let pipeline = rig.pipeline([COVER, &fragment], None, GraphicsState::default())?;
        let found = pipeline.reflection();
        let mut uniforms: Vec<_> =
            found.uniforms.iter().map(|u| (&*u.name, u.array_size)).collect();
        uniforms.sort_unstable();
        assert_eq!(uniforms, [("offsets", 3), ("z", 1)]);
        assert_eq!((&*found.blocks[0].name, found.blocks[0].size_bytes), ("Light", 16 + 64));
        assert_eq!(found.textures[0].texture_type, Some(TextureType::TextureCube));
        assert_eq!(found.output_mask, 1);
        Ok(())
    })
}

#[test]
fn input_names_give_locations() -> Result<()> {
    run(|rig| {
        let source = "#version 330\nin vec4 place; void main() { gl_Position = place; }";
        let mut descriptor = ShaderDescriptor::new(ShaderType::Vertex, source);
        descriptor.input_attribs = &["first", "second", "place"];
        let shader = rig.create_shader(&descriptor)?;
        let pipeline =
            rig.create_graphics_pipeline_state(&GraphicsPipelineDescriptor::new(&shader, None))?;
        assert_eq!(pipeline.reflection().attributes[0].location, 2);
        descriptor.input_attribs = &["a"; 17];
        refused(rig.create_shader(&descriptor), OutOfRange, "not 17");
        Ok(())
    })
}

#[test]
fn every_type_of_uniform_arrives_alone_and_in_an_array_of_structs() -> Result<()> {
    #[rustfmt::skip]
    let types = [
        (Float1, "float"), (Float2, "vec2"), (Float3, "vec3"), (Float4, "vec4"),
        (Int1, "int"), (Int2, "ivec2"), (Int3, "ivec3"), (Int4, "ivec4"),
        (UInt1, "uint"), (UInt2, "uvec2"), (UInt3, "uvec3"), (UInt4, "uvec4"),
        (Bool1, "bool"), (Bool2, "bvec2"), (Bool3, "bvec3"), (Bool4, "bvec4"),
        (Float2x2, "mat2"), (Float2x3, "mat2x3"), (Float2x4, "mat2x4"),
        (Float3x2, "mat3x2"), (Float3x3, "mat3"), (Float3x4, "mat3x4"),
        (Float4x2, "mat4x2"), (Float4x3, "mat4x3"), (Float4x4, "mat4"),
    ];
    run(|rig| {
        for (kind, name) in types {
            // GLSL's constructors take matrices column by column, as uniforms do.
            let numbers: Vec<u32> = (1..=kind.size_bytes() as u32 / 4).collect();
            let value = format!("{name}({})", format!("{numbers:?}").trim_matches(['[', ']']));
            let fragment = format!(
                "struct Part {{ {name} member; }}; uniform Part parts[2]; uniform {name} alone;
                void main() {{ pixel = vec4(alone == {value}, parts[1].member == {value}, 0, 0); }}"
            );
            let is_float = name.starts_with(['f', 'v', 'm']);
            let encode = |&n: &u32| if is_float { (n as f32).to_bits() } else { n };
            let words: Vec<_> = numbers.iter().map(encode).collect();
            let layout = rig.layout(&[], &[("alone", kind, 1), ("parts[1].member", kind, 1)])?;
            let pixels = rig.render_row(1, |pass| {
                pass.set_pipeline_state(&rig.cover(&fragment, &layout)?)?;
                pass.set_uniforms(0, &words.repeat(2))?;
                pass.draw(0..3, 0..1)
            })?;
            assert_eq!(pixels, [[255, 255, 0, 0]], "{name}");
        }
        Ok(())
    })
}

#[test]
fn uniform_data_of_the_wrong_length_is_refused() -> Result<()> {
    run(|rig| {
        let fragment = "uniform vec4 tints[64]; void main() { pixel = tints[63]; }";
        let pipeline =
            rig.cover(fragment, &rig.layout(&[], &[("z", Float1, 1), ("tints", Float4, 64)])?)?;
        let pixels = rig.render_row(1, |pass| {
            refused(pass.set_uniforms(0, &[0f32]), InvalidOperation, "no pipeline");
            pass.set_pipeline_state(&pipeline)?;
            pass.set_uniforms(1, &[floats(GREEN); 64])?;
            // If the first number were taken, the triangle would be clipped.
            refused(pass.set_uniforms(0, &[9f32; 5]), InvalidArgument, "1024 bytes, but 16");
            refused(pass.set_uniforms(1, &[0f32; 257]), OutOfRange, "layout of 2");
            refused(pass.set_uniforms(u32::MAX, &[0f32]), OutOfRange, "layout of 2");
            refused(pass.set_uniforms(0, &[0u8; 3]), InvalidArgument, "32-bit words");
            refused(pass.set_uniforms::<f32>(0, &[]), InvalidArgument, "32-bit words");
            pass.draw(0..3, 0..1)
        })?;
        assert_eq!(pixels, [GREEN]);
        let deferred = rig.render(MODES[1], [1, 1], |pass| {
            pass.set_pipeline_state(&pipeline)?;
            pass.set_uniforms(1, &[floats(GREEN); 64])
        });
        refused(deferred, Unsupported, "the array \"tints\"");
        Ok(())
    })
}

#[test]
fn layouts_with_wild_slots_or_names_are_refused() -> Result<()> {
    run(|rig| {
        let create = |bindings: &[_]| rig.layout(bindings, &[]);
        let storage = BindingDescriptor::new("s", BindingType::StorageBuffer, 8);
        refused(create(&sampled("t", 32)), OutOfRange, "slot 32");
        refused(create(&[storage]), OutOfRange, "not below 8");
        refused(create(&sampled("", 0)), InvalidArgument, "is empty");
        refused(create(&[sampled("a", 0), sampled("b", 0)].concat()), InvalidArgument, "both take");
        refused(
            create(&[sampled("a", 0), sampled("a", 1)].concat()),
            InvalidArgument,
            "bound twice",
        );
        refused(rig.layout(&[], &[("a", Float1, 0)]), OutOfRange, "0 elements");
        Ok(())
    })
}

#[test]
fn a_layout_that_does_not_match_its_shaders_is_refused() -> Result<()> {
    run(|rig| {
        let light = [BindingDescriptor::new("Light", BindingType::ConstantBuffer, 0)];
        let all = [&light, &sampled("sky", 0)[..]].concat();
        let create =
            |bindings: &[_], uniforms: &[_]| rig.cover(BUSY, &rig.layout(bindings, uniforms)?);
        refused(create(&all[1..], &[]), InvalidArgument, "no ConstantBuffer named \"Light\"");
        refused(create(&all[..1], &[]), InvalidArgument, "no Texture named \"sky\"");
        refused(create(&all[..2], &[]), InvalidArgument, "no Sampler in slot 0");
        refused(create(&all, &[("offsets", Float2, 2)]), InvalidArgument, "use 3 of vec2");
        refused(create(&all, &[("offsets", Float4, 3)]), InvalidArgument, "use 3 of vec2");
        refused(create(&all, &[("sky", Int1, 1)]), InvalidArgument, "not a uniform");

        let empty = rig.layout(&[], &[])?;
        for (fragment, words) in [
            ("buffer Data { vec4 a[]; }; void main() { pixel = a[99999]; }", "_with_storage"),
            (
                "uniform sampler2DRect b; void main() { pixel = texture(b, vec2(0)); }",
                "not supported",
            ),
            (
                "layout(binding = 0) uniform atomic_uint n;
                void main() { pixel = vec4(atomicCounterIncrement(n)); }",
                "atomic counters",
            ),
        ] {
            refused(rig.cover(fragment, &empty), Unsupported, words);
        }
        let fragment = rig.shader(ShaderType::Fragment, "void main() {}")?;
        let twice = GraphicsPipelineDescriptor::new(&fragment, Some(&fragment));
        refused(rig.create_graphics_pipeline_state(&twice), InvalidArgument, "expected a Vertex");
        Ok(())
    })
}

#[test]
fn shaders_have_one_layout_at_a_time() -> Result<()> {
    run(|rig| {
        let vertex = rig.shader(ShaderType::Vertex, COVER)?;
        let fragment =
            "uniform sampler2D t; out vec4 pixel; void main() { pixel = texture(t, vec2(0)); }";
        let fragment = rig.shader(ShaderType::Fragment, fragment)?;
        let create = |slot| {
            let layout = rig.layout(&sampled("t", slot), &[])?;
            let mut descriptor = GraphicsPipelineDescriptor::new(&vertex, Some(&fragment));
            descriptor.pipeline_layout = Some(&layout);
            rig.create_graphics_pipeline_state(&descriptor)
        };
        for (slot, tint) in [(1, RED), (2, GREEN)] {
            let pipeline = create(slot)?;
            refused(create(3), InvalidArgument, "another layout");
            let pixels = rig.render_row(1, |pass| {
                pass.set_pipeline_state(&pipeline)?;
                pass.set_resource(0, &rig.row(&[tint])?)?;
                pass.set_resource(1, &rig.nearest()?)?;
                pass.draw(0..3, 0..1)
            })?;
            assert_eq!(pixels, [tint]);
        }
        Ok(())
    })
}
