"""Writes a few valid files for each fuzz target into FOLDER/TARGET. Usage: seeds.py FOLDER LACUNA"""

import subprocess
import sys
from pathlib import Path

import numpy as np
import scipy.io
import scipy.sparse

TEXTS = {
    "mtx": [
        "%%MatrixMarket matrix coordinate real general\n% note\n3 4 2\n1 1 1.5\n3 2 -2e3\n",
        "%%MatrixMarket matrix coordinate pattern symmetric\n3 3 2\n1 1\n3 2\n",
        "%%MatrixMarket matrix array real skew-symmetric\n3 3\n1\n2D0\nNaN\n",
    ],
    "tns": [
        "# note\ni,j,k,value\n0,1,2,1.5\n2,0,1,NA\n",
        "sptensor\n3\n2 2 2\n1\n1 2 1 4\n",
        "matrix\n2\n2 2\n1 2\n3 4\n",
    ],
    "table": [
        '0Title\r\n\r\nid;x;"y ""z"""\r\na;1,5;\r\nb;1.000,5;#N/A\r\n',
        "1a,b,v\nx,1,2.5\ny,1,\ny,2,3\n",
        "2t,a,b\n2024-03-01 00:00,1,2\n2024-03-01 12:00,,3\n2024-03-02 12:00,4,5\n",
        "3t\ta\tv\n2024-03-01T00:00Z\tx\t1\n2024-03-01T13:00+01:00\ty\t2\n2024-03-02T12:00Z\tx\t3\n",
    ],
}


def main(folder: Path, program: str) -> None:
    for target in [*TEXTS, "npy", "npz", "mat", "png"]:
        (folder / target).mkdir(parents=True, exist_ok=True)
    for target, texts in TEXTS.items():
        for number, text in enumerate(texts):
            (folder / target / f"seed{number}").write_bytes(text.encode())
    array = np.arange(18).reshape(2, 3, 3)
    for number, kind in enumerate(["<f8", ">i2", "<f2"]):
        np.save(folder / f"npy/seed{number}", array.astype(kind))
    np.savez_compressed(folder / "npz/seed", x=array)
    scipy.sparse.save_npz(folder / "npz/sparse", scipy.sparse.eye(3, format="csr"), compressed=False)
    tensor = scipy.io.matlab.MatlabObject(np.array([[(array,)]], dtype=[("data", object)]), "tensor")
    for packed in [False, True]:
        scipy.io.savemat(folder / f"mat/seed{packed:d}.mat", {"x": array, "t": tensor}, do_compression=packed)
    subprocess.run(
        [program, "complete", "-q", folder / "npy/seed0.npy", "-o", folder / "png/seed.png"], check=True
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
