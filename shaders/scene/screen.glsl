// The start of every pass that covers its viewport. `src/scene/fullscreen.rs` draws them.

// From (0, 0) at the top left to (1, 1).
CNA_VARYING vec2 cna_At;

// Each pass says what it keeps here.
uniform vec4 cna_Values[5];

#ifdef CNA_VERTEX
in vec3 cna_Position;

void main() {
    cna_At = cna_Position.xy * vec2(0.5, -0.5) + 0.5;
    gl_Position = vec4(cna_Position, 1.0);
}
#else
uniform sampler2D cna_Source;
uniform sampler2D cna_Second;
uniform samplerCube cna_Cube;
layout(location = 0) out vec4 cna_Output;

#ifdef CNA_BLANK
void main() {
    cna_Output = vec4(0.0);
}
#endif
#endif
