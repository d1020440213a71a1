// Solid black for the device's own draws, such as letterbox bars. Positions are in clip space.

#ifdef VERTEX
in vec3 cna_Position;

void main() {
    gl_Position = vec4(cna_Position, 1.0);
}
#else
out vec4 color;

void main() {
    color = vec4(0.0, 0.0, 0.0, 1.0);
}
#endif
