"""The two built-in hand proofs, as their certificates have them. A file names one, and it is checked like any other."""

from ..proofs.recursion import Backward

# R_k = A + λB + c_k‖x − x̃‖² + d_k‖y − ỹ‖², in the per-block constants.
VR_AGDA = Backward(
    potential={"A": "1", "B": "lam", "|x_snap-x|^2": "c", "|y_snap-y|^2": "d"},
    formulas={
        "s": "d*beta^2 + lam*beta^2*L_yy/2",
        "C": "c + s*v_yx/batch",
        "phi1": "1 - mu_y*beta + 2*mu_y*d/lam*(beta^2 + beta/lam2)",
        "phi2": "C*(alpha^2 + alpha/lam1) + lam*phi1*(alpha + alpha^2*L_xx/2)",
        "phi3": "alpha^2*(C + L_g/2 + lam*phi1*(L_xx + L_g)/2)",
        "c_k": "C*(1 + alpha*lam1) + phi3*v_xx/batch",
        "d_k": "d*(1 + beta*lam2) + s*v_yy/batch + phi3*v_xy/batch",
        "m1": "mu_g*(alpha*(1 + lam*phi1) - 4*phi2)",
        "m2": "1 - phi1 - L_xy^2/(mu_y*lam)*(alpha*(1 + lam*phi1) + 4*phi2)",
    },
    rates=("m1", "m2"),
    multipliers={
        "step": {
            "primal-descent(x,x+)": "1 + lam*phi1",
            "y-smooth(x+,y,y+)": "lam",
            "y-variance[j](x+,y,x_snap,y_snap)": "s/batch",
            "y-pl(x+,y)": "lam*(1 - phi1)/(2*mu_y)",
            "x-smooth(x,x+,y)": "lam*phi1",
            "x-variance[i](x,y,x_snap,y_snap)": "phi3/batch",
            "primal-pl(x)": "m1/(2*mu_g)",
            "growth(x,y)": "alpha*(1 + lam*phi1)/2 + 2*phi2",
        }
    },
)

# V = Δ(x̃) + P/(θm), with P = θ·Δ(x) + w·‖x − x*‖².
SVRG_PLUS = Backward(
    potential={"gap(x)": "theta", "|x-x*|^2": "w"},
    formulas={"q": "2*eta*L/(batch*(1 - eta*L))", "theta": "q/(1 - q)", "w": "1/(2*eta*(1 - q))"},
    rates=("theta",),
    multipliers={
        "step": {
            "descent(x+,x)": "1 + theta",
            "convexity(x*,x)": "1 + theta",
            "component-interpolation[i](x,x*)": "theta/(2*L)",
            "component-interpolation[i](x_snap,x*)": "theta/(2*L)",
        }
    },
)
