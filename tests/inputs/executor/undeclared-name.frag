#version 300 es
#line 1003
void main() { undeclared_name = 1; }
