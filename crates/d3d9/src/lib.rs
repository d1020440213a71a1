//! Reads compiled Direct3D 9 and MonoGame effects, and translates their shaders to GLSL.

#![forbid(unsafe_code)]
