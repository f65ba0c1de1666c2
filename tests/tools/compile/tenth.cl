/* It is linked to literals.cl. */
float tenth(float x) {
    return x * 0.1;
}
