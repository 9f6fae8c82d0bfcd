int unlock(int code) { return code == 0; }
