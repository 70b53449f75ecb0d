import sys

from kowairo.cli import main

sys.exit(main())
