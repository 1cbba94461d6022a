#!/usr/bin/env python3
"""Classify each frame of a video with a PyTorch model. On a GPU no frame comes to the host."""

import argparse
import sys

import torch
import torchvision

import cudaops


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("video", help="a file or a URI")
    parser.add_argument("--untrained", action="store_true", help="download no weights")
    args = parser.parse_args()

    device = "cuda:0" if torch.cuda.is_available() else "cpu"
    weights = torchvision.models.ResNet18_Weights.DEFAULT
    model = torchvision.models.resnet18(weights=None if args.untrained else weights)
    model = model.eval().to(device)
    normalize = torchvision.transforms.Normalize((0.485, 0.456, 0.406), (0.229, 0.224, 0.225))

    for frame in cudaops.frames(args.video, width=224, height=224, device=device):
        pixels = torch.from_dlpack(frame)
        with torch.inference_mode():
            score, kind = model(normalize(pixels / 255)[None])[0].softmax(0).max(0)
        print(frame.index, frame.time, weights.meta["categories"][kind], f"{score:.2f}", sep="\t")


if __name__ == "__main__":
    try:
        main()
    except (cudaops.Error, OSError) as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit("Stopped.")
